// Marks that several pictures use.

import { mm, roundStep } from "../kit/format.js";
import { add, heading } from "../kit/geometry.js";

export const DASH = [6, 5];
export const DOTS = [0.5, 4];

export function multiples(step, low, high) {
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => (first + index) * step);
}

export function grid(stage, [x0, y0, x1, y1] = stage.seen) {
  const step = roundStep(34 / stage.scale);
  const upright = multiples(step, x0, x1).map((x) => [
    [x, y0],
    [x, y1],
  ]);
  const level = multiples(step, y0, y1).map((y) => [
    [x0, y],
    [x1, y],
  ]);
  stage.lines([...upright, ...level], { stroke: "grid", width: 1 });
}

/** A bar one square of the grid long. */
export function scaleBar(stage) {
  const [step, tick] = [roundStep(34 / stage.scale), 4 / stage.scale];
  const [x, y] = stage.toWorld([16, stage.height - 12]);
  stage.line(
    [
      [x, y + tick],
      [x, y],
      [x + step, y],
      [x + step, y + tick],
    ],
    { stroke: "soft" },
  );
  stage.text(mm(step, step < 0.001 ? 1 : 0), [x + step, y], { dx: 7, dy: -2, align: 0, size: 11 });
}

export function arc(centre, radius, from, to) {
  const angle = (index) => from + ((to - from) * index) / 20;
  return Array.from({ length: 21 }, (_, index) => add(centre, heading(angle(index)), radius));
}

export function centreOfMass(stage, point, pixels = 6) {
  stage.dot(point, pixels, { fill: "card", stroke: "ink", width: 1 });
  const quarter = (from) => [point, ...arc(point, pixels / stage.scale, from, from + Math.PI / 2)];
  stage.shape([quarter(0), quarter(Math.PI)], null, { fill: "ink" });
}

/** A curled arrow: anticlockwise for a `sense` of 1, and clockwise for -1. */
export function curl(stage, point, pixels, sense, look, sweep = 4.6, from = Math.PI / 2) {
  const start = from - (sense * sweep) / 2;
  stage.arrow(arc(point, pixels / stage.scale, start, start + sense * sweep), look);
}
