// A chart of dots and lines. Its numbers are already in the units that its labels name.

import { fixed, roundStep } from "../kit/format.js";
import { boxOf, cornersOf } from "../kit/geometry.js";
import { DASH, multiples } from "./marks.js";

/** `band` shades a range of x, `diagonal` marks agreement, `zero` keeps the origin in view,
 * and `least` is the least span. */
export function drawChart(stage, { x, y, series, band, diagonal, zero, least = 0.5 }) {
  const finite = (points) => points.filter((point) => point.every(Number.isFinite));
  const all = series.flatMap(({ points }) => finite(points));
  if (!all.length) return;
  if (zero) all.push([0, 0]);
  let box = boxOf(
    diagonal
      ? all.flatMap(([a, b]) => [
          [a, a],
          [b, b],
        ])
      : all,
  );
  const margins = [0, 1].map((axis) => 0.06 * (box[axis + 2] - box[axis]) + least / 2);
  box = box.map((edge, index) => edge + (index < 2 ? -1 : 1) * margins[index % 2]);
  const [x0, y0, x1, y1] = box;
  stage.frame(box, [48, 28, 16, 44], true);

  if (band && band[0] < x1 && band[1] > x0) {
    const shaded = [Math.max(band[0], x0), y0, Math.min(band[1], x1), y1];
    stage.shape([cornersOf(shaded)], null, { fill: "blue", tint: 0.08 });
  }
  const ticks = (low, high, count) => {
    const step = roundStep((high - low) / Math.max(count, 2));
    const digits = Math.max(0, -Math.floor(Math.log10(step) + 1e-9));
    return multiples(step, low, high).map((value) => [value, fixed(value, digits)]);
  };
  for (const [value, words] of ticks(x0, x1, stage.width / 60)) {
    stage.line(
      [
        [value, y0],
        [value, y1],
      ],
      { stroke: "grid", width: 1 },
    );
    stage.text(words, [value, y0], { dy: 11, size: 11 });
  }
  for (const [value, words] of ticks(y0, y1, stage.height / 45)) {
    stage.line(
      [
        [x0, value],
        [x1, value],
      ],
      { stroke: "grid", width: 1 },
    );
    stage.text(words, [x0, value], { dx: -7, align: 1, size: 11 });
  }
  stage.line(
    [
      [x0, y1],
      [x0, y0],
      [x1, y0],
    ],
    { stroke: "faint", width: 1 },
  );
  stage.text(x, [x1, y0], { dy: 29, align: 1 });
  stage.text(y, stage.toWorld([14, 14]), { align: 0 });
  if (diagonal)
    stage.line(
      [
        [x0, y0],
        [x1, y1],
      ],
      { stroke: "soft", width: 1 },
    );

  for (const { points, colour = "blue", line, dashed, hollow } of series) {
    const shown = finite(points);
    if (line) stage.line(shown, { stroke: colour, width: 2, dash: dashed ? DASH : [] });
    if (line && shown.length > 60) continue;
    const [radius, alpha] = shown.length > 100 ? [1.8, 0.45] : [3, 0.9];
    const look = hollow ? { stroke: colour, fill: "card", alpha } : { fill: colour, alpha };
    for (const point of shown) stage.dot(point, radius, look);
  }
}
