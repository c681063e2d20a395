// A throw from the side: the hand's path, the body under each model, and the bin.

import { add, boxOf, cornersOf, place, rowAt } from "../kit/geometry.js";
import { DASH, DOTS, centreOfMass, grid, scaleBar } from "./marks.js";

/** Each model's colour, its line and the legend's name for that line. */
export const MODEL_LOOKS = [
  ["blue", [], "line"],
  ["orange", DASH, "dashed"],
  ["ink", DOTS, "dotted"],
  ["violet", DASH, "dashed"],
  ["yellow", [], "line"],
];
const BIN_DEPTH = 0.07;

export function flightBox({ models, path, bin, workspace, outline }) {
  const corners = workspace ? cornersOf(workspace) : [];
  const reach = Math.max(...outline.map((point) => Math.hypot(...point)));
  return boxOf([...models[0].poses, ...path, [bin.x, bin.z], ...corners], reach);
}

export function drawFlight(
  stage,
  sketch,
  frame,
  { box = flightBox(sketch), bin = sketch.bin } = {},
) {
  const { models, outline, release, workspace } = sketch;
  stage.frame(box);
  grid(stage);
  scaleBar(stage);
  if (workspace) {
    stage.shape([cornersOf(workspace)], null, { fill: "part", tint: 0.35, stroke: "rule" });
    stage.text("the hand's workspace", [workspace[0], workspace[3]], { align: 0, dx: 8, dy: 13 });
  }
  drawBin(stage, bin);
  stage.line(sketch.path, { stroke: "soft", width: 1.5 });

  const { poses } = models[0];
  for (let index = poses.length - 1; index > release[1]; index -= 7) {
    stage.shape([outline], poses[index], { fill: "blue", tint: 0.25, stroke: "blue", alpha: 0.22 });
  }
  for (const miss of sketch.misses) {
    if (miss == null) continue;
    const at = [sketch.bin.x + miss, sketch.bin.z];
    stage.line([at, add(at, [0, -9 / stage.scale])], { stroke: "blue", alpha: 0.15, width: 1 });
  }
  for (let index = models.length - 1; index >= 0; index -= 1) {
    const [stroke, dash] = MODEL_LOOKS[index];
    stage.line(models[index].poses.slice(release[1]), { stroke, dash, width: 1.25 });
    drawBody(stage, outline, rowAt(models[index].poses, frame), index);
  }
  const hand = rowAt(sketch.hands, frame);
  stage.line([hand, place(hand, [0, 0.1])], { stroke: "wall", width: 5 });
  stage.dot(hand, 5, { fill: frame < release[1] ? "ink" : "card", stroke: "ink", width: 1.5 });
}

export function drawBody(stage, outline, pose, model) {
  const [stroke, dash] = MODEL_LOOKS[model];
  stage.shape([outline], pose, {
    stroke,
    dash,
    width: 1.5,
    fill: model ? null : stroke,
    tint: 0.3,
  });
  if (!model) centreOfMass(stage, pose, Math.min(5, 0.008 * stage.scale));
}

function drawBin(stage, { x, z, half_width: half }) {
  const [x0, , x1] = stage.seen;
  if (!half)
    return stage.line(
      [
        [x0, z],
        [x1, z],
      ],
      { stroke: "soft" },
    );
  const walls = [
    [x - half, z],
    [x - half, z - BIN_DEPTH],
    [x + half, z - BIN_DEPTH],
    [x + half, z],
  ];
  stage.shape([walls], null, { fill: "part" });
  stage.line(walls, { stroke: "ink", width: 2.5 });
}
