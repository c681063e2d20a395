// The table from above: what stands on it, the strokes, and the pusher.

import { add, cornersOf, heading, place } from "../kit/geometry.js";
import { DASH, DOTS, centreOfMass, grid } from "./marks.js";

export const TABLE_KEYS = [
  ["Goal", "ink", "hollow.dashed"],
  ["Stroke", "orange"],
  ["Lowered here", "orange", "dot"],
  ["After a stroke", "blue", "hollow"],
];

export function drawTable(stage, { bounds, obstacles }) {
  const edge = [cornersOf(bounds ?? stage.seen)];
  stage.shape([cornersOf(stage.seen)], null, { fill: "page", tint: 0.7 });
  stage.shape(edge, null, { fill: "card" });
  grid(stage, bounds ?? stage.seen);
  if (bounds) stage.shape(edge, null, { stroke: "faint", width: 1 });
  for (const { rings, pose } of obstacles) stage.shape(rings, pose, { fill: "wall" });
}

export function drawGoals(stage, objects) {
  for (const { rings, goal } of objects) {
    if (goal) stage.shape(rings, goal, { stroke: "ink", dash: DASH, width: 1.5 });
  }
}

/** `chosen` says which to pick out in colour. */
export function drawObjects(stage, objects, poses, chosen) {
  objects.forEach((part, index) => {
    const pose = poses[index];
    if (!pose) return;
    stage.shape(part.rings, pose, { fill: "part", stroke: "soft" });
    if (chosen(index)) {
      stage.shape(part.rings, pose, { fill: "blue", tint: 0.3, stroke: "blue", width: 1.5 });
    }
    centreOfMass(stage, place(pose, part.com), 3.5);
  });
}

/** Where each stroke leaves what it moves. */
export function drawGhosts(stage, objects, strokes) {
  const moves = strokes.flatMap((stroke) => stroke.moves);
  const look = {
    fill: "blue",
    tint: 0.1,
    stroke: "blue",
    width: 1,
    alpha: Math.min(0.45, 5 / moves.length),
  };
  for (const { object, poses } of moves) stage.shape(objects[object].rings, poses.at(-1), look);
}

/** The strokes, with the lifts between them. */
export function drawStrokes(stage, strokes, alpha = 1) {
  strokes.forEach(({ tips, lift }, number) => {
    if (lift && number) {
      const travel = [strokes[number - 1].tips.at(-1), tips[0]];
      stage.line(travel, { stroke: "orange", dash: DOTS, alpha: 0.8 * alpha });
    }
  });
  for (const { tips } of strokes) stage.line(tips, { stroke: "orange", width: 2.25, alpha });
  const size = strokes.length > 20 ? 2.5 : 4;
  for (const { tips } of strokes.filter(({ lowers }) => lowers)) {
    stage.dot(tips[0], size, { fill: "card", stroke: "orange", width: size / 2, alpha });
  }
}

export function drawTool(stage, rings, { tip, down }) {
  if (!tip) return;
  stage.dot(tip, 11, { fill: "ink", tint: down ? 0.14 : 0.06 });
  stage.shape(rings, tip, { fill: down ? "ink" : "card", stroke: "ink" });
}

export function drawGrasp(stage, { kind, centre, angle, width, finger: [across, thick] }) {
  const look = { fill: "violet", tint: 0.6, stroke: "violet" };
  if (kind === "suction") return stage.dot(centre, (width / 2) * stage.scale, look);
  const finger = [cornersOf([-thick / 2, -across / 2, thick / 2, across / 2])];
  const reaches = kind === "pinch" ? [-1, 1].map((side) => (side * (width + thick)) / 2) : [0];
  const fingers = reaches.map((reach) => add(centre, heading(angle), reach));
  stage.line(fingers, { stroke: "violet", dash: DOTS, width: 1.5 });
  for (const at of fingers) stage.shape(finger, [...at, angle], look);
}
