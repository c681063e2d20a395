// The release up close, as the hand sees it, and its phases along a line of time.

import { degrees, fixed, roundStep } from "../kit/format.js";
import { add, boxOf, clamp, cornersOf, rowAt, unplace } from "../kit/geometry.js";
import { drawBody } from "./flight.js";
import { multiples } from "./marks.js";

const COLOURS = { stick: "faint", pivot: "orange", slide: "violet", flight: "blue" };

export const timeAt = (sketch, frame) => rowAt(sketch.times.map((time) => [time]), frame)[0];

export function phaseAt({ phases }, time) {
  return phases.findLast(([, begins]) => begins <= time + 1e-7)?.[0] ?? "held";
}

/** The body's centre stays at the origin while it is held, and the pads are at `pads`. */
export function drawGrip(stage, sketch, frame, pads = add([0, 0], sketch.com, -1)) {
  const index = clamp(frame, ...sketch.release);
  const hand = rowAt(sketch.hands, index);
  const [x0, y0, x1, y1] = boxOf(sketch.outline);
  stage.frame([x0, y0 - 0.12 * (x1 - x0), x1, y1 + 0.12 * (x1 - x0)]);
  stage.shape([sketch.outline], null, { stroke: "faint", dash: [3, 4], width: 1 });
  const poses = sketch.models.map(({ poses }) => {
    const pose = rowAt(poses, index);
    return [...add(unplace(hand, pose), sketch.com, -1), pose[2] - hand[2]];
  });
  for (let model = poses.length - 1; model >= 0; model -= 1) {
    drawBody(stage, sketch.outline, poses[model], model);
  }
  stage.line([pads, [pads[0], stage.seen[3]]], { stroke: "wall", width: 5 });
  stage.dot(pads, 7, { fill: "ink" });
  const corner = stage.toWorld([14, stage.height - 13]);
  stage.text(`Turned ${degrees(poses[0][2], 2)} in the hand`, corner, { align: 0 });
}

export const phasesHeight = ({ models }) => 40 + 26 * models.length;

export function drawPhases(stage, sketch, frame) {
  const { models, times, release } = sketch;
  const [start, last] = release.map((index) => times[index]);
  const end = last + 0.16 * (last - start);
  const narrow = stage.width < 480;
  stage.frame([start, 0, end, models.length], [narrow ? 92 : 104, 6, 16, 34], true);
  const pixels = (from, to) => stage.toScreen([to, 0])[0] - stage.toScreen([from, 0])[0];
  models.forEach(({ name, phases }, row) => {
    const y = models.length - row - 0.5;
    stage.text(name, [start, y], { align: 1, dx: -9, size: narrow ? 11 : 12 });
    phases.forEach(([phase, from], index) => {
      const to = phases[index + 1]?.[1] ?? end;
      const bar = [from, y - 0.4, Math.max(to, from + (end - start) / 400), y + 0.4];
      stage.shape([cornersOf(bar)], null, { fill: COLOURS[phase], tint: phase === "slide" ? 0.8 : 0.35 });
      if (pixels(from, to) > 30) stage.text(phase, [(from + to) / 2, y], { fill: "ink", size: 11 });
    });
  });
  for (const time of multiples(roundStep(((end - start) * 60) / stage.width), start, end)) {
    stage.text(fixed(time * 1000, end - start < 0.01 ? 1 : 0), [time, 0], { dy: 9, size: 11 });
  }
  stage.text("ms after the command to open", [end, 0], { dy: 24, align: 1, size: 11 });
  const now = timeAt(sketch, frame);
  if (now >= start && now <= end) {
    stage.line([[now, 0], [now, models.length]], { stroke: "ink", width: 1.5 });
  }
}
