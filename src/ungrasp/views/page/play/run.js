// A closed-loop run on the simulated robot. Each stroke is asked for once the last has been shown,
// so that a nudge is in place before the controller looks again.

import { Timeline } from "../draw/timeline.js";
import { wrap } from "../kit/geometry.js";

export class Run {
  time = 0;
  outcome = null;
  tool = [];
  /** Whether the user has an object in hand. */
  held = false;
  #nudged = {};

  constructor(channel, first, { onChange, onRefusal, onError }) {
    Object.assign(this, { channel, onChange, onRefusal, onError });
    this.timeline = new Timeline(first.layout.objects.map(({ pose }) => pose));
    this.#ask(first);
  }

  get now() {
    const now = this.timeline.at(this.time);
    return { ...now, poses: now.poses.map((pose, index) => this.#nudged[index] ?? pose) };
  }

  /** The stroke under way ends as it would have, and then the object is where it was put. */
  nudge(index, [x, y, theta]) {
    this.#nudged[index] = [x, y, wrap(theta)];
    this.time = this.timeline.end;
  }

  advance(seconds) {
    this.time = Math.min(this.time + seconds, this.timeline.end);
    if (this.time >= this.timeline.end && !this.channel.busy && !this.held && !this.outcome) {
      this.#ask({ nudged: { ...this.#nudged } });
    }
  }

  #ask(keys) {
    const onAnswer = ({ start, stroke, outcome, refused, tool }) => {
      for (const [index, pose] of Object.entries(keys.nudged ?? {})) {
        if (this.#nudged[index] === pose && !outcome) delete this.#nudged[index];
      }
      if (stroke) this.timeline.add(stroke, start);
      if (Object.keys(this.#nudged).length) this.time = this.timeline.end;
      if (refused) this.onRefusal(refused);
      Object.assign(this, { outcome, tool: tool ?? this.tool });
      this.onChange();
    };
    this.channel.send(() => keys, onAnswer, { onError: this.onError });
  }
}
