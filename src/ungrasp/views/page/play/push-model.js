// What the Push view knows, and the questions that change it. Every answer is the library's.

import { add, distance, heading } from "../kit/geometry.js";
import { Channel } from "./link.js";

const MOST_TRAIL = 3000;

export class PushModel {
  /** The last answer, the part that it is for, and the stroke that was foreseen. */
  state = null;
  part = null;
  forecast = null;
  trail = [];
  com = null;
  /** How much of the foreseen stroke is still to go. */
  left = 0;
  #pose = [0, 0, 0];
  #described = null;
  #warm = false;

  /** `settings` gives { kind, friction, along, angle }. */
  constructor(link, notice, settings, onChange, onError) {
    Object.assign(this, { link, notice, settings, onChange, onError });
    this.channel = new Channel(link, "push", notice, "the solver for several contacts");
  }

  /** The closed forms answer at once. A forecast waits for the compiled predictor. */
  async warm() {
    if (this.#warm || this.warming) return false;
    this.warming = true;
    const waited = this.notice.wait("the push predictor");
    await this.link.ask("warm").then(
      () => (this.#warm = true),
      (error) => this.notice.problem(error.message),
    );
    this.warming = false;
    waited();
    return this.#warm;
  }

  get ready() {
    return this.#warm && this.state !== null;
  }

  reset() {
    this.channel.forget();
    [this.#pose, this.trail] = [[0, 0, 0], []];
  }

  /** Put the tip on the edge: as the settings say, but for what is `dragged`: `near` or `angle`. */
  place(since, dragged) {
    this.#ask(
      () => ({ ...dragged, forecast: this.#warm }),
      since,
      (answer) => {
        [this.forecast, this.left] = [answer.forecast, answer.stroke];
      },
    );
  }

  /** Move the tip to a point, through whatever is in its way, or with `jump` over it. */
  moveTo(to, since, jump) {
    this.#ask(
      () => ({ tip: jump ? to : this.state.tip, to }),
      since,
      () => (this.forecast = null),
    );
  }

  /** Go on along the stroke. */
  advance(metres) {
    const keys = () => ({
      tip: this.state.tip,
      to: add(this.state.tip, heading(this.state.way), metres),
    });
    this.#ask(keys, performance.now(), () => (this.left -= metres));
  }

  #ask(more, since, then) {
    let keys, own;
    const make = () => {
      own = more();
      const settings = this.settings();
      const describe = settings.kind !== this.#described;
      keys = { ...settings, com: this.com, pose: this.#pose, describe, ...own };
      return keys;
    };
    const onAnswer = (answer) => {
      if (answer.part) [this.part, this.#described] = [answer.part, keys.kind];
      const last = this.trail.at(-1) ?? this.state;
      if (keys.to && last && distance(last.centre, answer.centre) > 1e-4) {
        if (!this.trail.length) this.trail.push(last);
        this.trail = [
          ...this.trail.slice(-MOST_TRAIL),
          { pose: answer.pose, centre: answer.centre },
        ];
      }
      [this.state, this.#pose] = [answer, answer.pose];
      then(answer);
      this.onChange(keys, own);
    };
    this.channel.send(make, onAnswer, { since, onError: (error) => this.onError(error) });
  }
}
