// Where everything is at any moment of a list of strokes, on the robot's clock.

import { mix, rowAt } from "../kit/geometry.js";

export class Timeline {
  strokes = [];
  end = 0;

  constructor(start, strokes = []) {
    this.last = start;
    for (const stroke of strokes) this.add(stroke);
  }

  add(stroke, before = stroke.before ?? this.last) {
    this.strokes.push({ ...stroke, before, begins: this.end });
    this.end += stroke.lift + stroke.times.at(-1) + stroke.stop;
    this.last = posesAt(this.strokes.at(-1), Infinity);
  }

  /** The poses, the tip, whether it is down, and the strokes as far as they have gone. */
  at(time) {
    const number = this.strokes.findLastIndex(({ begins }) => begins <= time);
    if (number < 0) return { poses: this.last, done: [], number };
    const stroke = this.strokes[number];
    const done = this.strokes.slice(0, number);
    const pushed = time - stroke.begins - stroke.lift;
    if (pushed < 0) {
      const from = done.at(-1)?.tips.at(-1) ?? stroke.tips[0];
      const tip = mix(stroke.tips[0], from, -pushed / stroke.lift);
      return { poses: stroke.before, tip, down: false, done, number };
    }
    const { times, tips } = stroke;
    const whole = times.findLastIndex((each) => each <= pushed);
    const index = whole + ((pushed - times[whole]) / (times[whole + 1] - times[whole]) || 0);
    const tip = rowAt(tips, index);
    done.push({ ...stroke, moves: [], tips: [...tips.slice(0, whole + 1), tip] });
    return { poses: posesAt(stroke, index), tip, down: true, done, number };
  }
}

function posesAt({ before, moves }, index) {
  const poses = [...before];
  for (const move of moves) poses[move.object] = rowAt(move.poses, index);
  return poses;
}
