// The release up close, as the hand sees it, and its phases along a line of time.

import { degrees, fixed, roundStep } from "../kit/format.js";
import { add, boxOf, clamp, cornersOf, place, rowAt, unplace } from "../kit/geometry.js";
import { drawBody } from "./flight.js";
import { multiples } from "./marks.js";

const COLOURS = { stick: "faint", pivot: "orange", slide: "violet", flight: "blue" };

export const timeAt = (sketch, frame) =>
  rowAt(
    sketch.times.map((time) => [time]),
    frame,
  )[0];

export function phaseAt({ phases }, time) {
  return phases.findLast(([, begins]) => begins <= time + 1e-7)?.[0] ?? "held";
}

/** The body's turn, and how far its grasped point has slipped, as the hand sees them. */
function inHand({ hands, com }, { poses }, index) {
  const [hand, pose] = [rowAt(hands, index), rowAt(poses, index)];
  return [...unplace(hand, place(pose, add([0, 0], com, -1))), pose[2] - hand[2]];
}

/** The body's centre is at the origin while it is held, and the pads are at `pads`. */
export function drawGrip(stage, sketch, frame, pads = add([0, 0], sketch.com, -1)) {
  const { models, outline, release, com } = sketch;
  const [x0, y0, x1, y1] = boxOf(outline);
  stage.frame([x0, y0 - 0.12 * (x1 - x0), x1, y1 + 0.12 * (x1 - x0)]);
  stage.shape([outline], null, { stroke: "faint", dash: [3, 4], width: 1 });
  // A body turns by a degree or so before it leaves, which would not show at its true size.
  const sizes = models
    .map((model) => inHand(sketch, model, release[1]))
    .map(([x, y, turn]) => Math.abs(turn) + Math.hypot(x, y) / (x1 - x0));
  const times = [20, 10, 5, 2].find((each) => each * Math.max(...sizes) < 0.25) ?? 1;
  const slips = models.map((model) => inHand(sketch, model, clamp(frame, ...release)));
  for (let model = models.length - 1; model >= 0; model -= 1) {
    const shown = slips[model].map((value) => value * times);
    drawBody(stage, outline, [...add(place(shown, com), com, -1), shown[2]], model);
  }
  stage.line([pads, [pads[0], stage.seen[3]]], { stroke: "wall", width: 5 });
  stage.dot(pads, 7, { fill: "ink" });
  const words = `Turned ${degrees(slips[0][2], 2)}${times > 1 ? `, drawn ${times}× as large` : ""}`;
  stage.text(words, stage.toWorld([14, stage.height - 13]), { align: 0 });
}

export const phasesHeight = ({ models }) => 52 + 26 * models.length;

export function drawPhases(stage, sketch, frame) {
  const { models, times, release } = sketch;
  const [start, last] = release.map((index) => times[index]);
  const end = last + 0.16 * (last - start);
  const narrow = stage.width < 480;
  stage.frame([start, 0, end, models.length], [narrow ? 92 : 104, 18, 16, 34], true);
  const pixels = (from, to) => stage.toScreen([to, 0])[0] - stage.toScreen([from, 0])[0];
  models.forEach(({ name, phases }, row) => {
    const y = models.length - row - 0.5;
    stage.text(name, [start, y], { align: 1, dx: -9, size: narrow ? 11 : 12 });
    phases.forEach(([phase, from], index) => {
      const to = phases[index + 1]?.[1] ?? end;
      const bar = [from, y - 0.4, Math.max(to, from + (end - start) / 400), y + 0.4];
      stage.shape([cornersOf(bar)], null, {
        fill: COLOURS[phase],
        tint: phase === "slide" ? 0.55 : 0.3,
      });
      if (pixels(from, to) > 30) stage.text(phase, [(from + to) / 2, y], { fill: "ink", size: 11 });
      else if (!row && phase === "slide" && index === phases.length - 2) {
        stage.text(phase, [(from + to) / 2, models.length], { fill: "violet", size: 11, dy: -6 });
      }
    });
  });
  for (const time of multiples(roundStep(((end - start) * 60) / stage.width), start, end)) {
    stage.text(fixed(time * 1000, end - start < 0.01 ? 1 : 0), [time, 0], { dy: 9, size: 11 });
  }
  stage.text("ms after the command to open", [end, 0], { dy: 24, align: 1, size: 11 });
  const now = timeAt(sketch, frame);
  if (now >= start && now <= end) {
    stage.line(
      [
        [now, 0],
        [now, models.length],
      ],
      { stroke: "ink", width: 1.5 },
    );
  }
}
