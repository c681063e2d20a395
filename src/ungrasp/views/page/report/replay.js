// A run or a plan from above, with a scrubber.

import { DASH, DOTS, scaleBar } from "../draw/marks.js";
import { TABLE_KEYS, drawGhosts, drawGoals, drawGrasp, drawObjects } from "../draw/table.js";
import { drawStrokes, drawTable, drawTool } from "../draw/table.js";
import { Timeline } from "../draw/timeline.js";
import { el, legend } from "../kit/dom.js";
import { withUnit } from "../kit/format.js";
import { boxOf, cornersOf } from "../kit/geometry.js";
import { Player } from "../kit/player.js";
import { Stage } from "../kit/stage.js";

const FORESEEN = { stroke: "violet", dash: DOTS, width: 2 };

export function replayFigure(replay) {
  const { objects, strokes, start, end, grasp, foreseen, region, gathered } = replay;
  const timeline = new Timeline(start, strokes);
  const reach = Math.max(...objects.map(({ radius, com }) => radius + Math.hypot(...com)));
  const poses = [...start, ...end, ...objects.map(({ goal }) => goal)].filter(Boolean);
  const points = [...poses, ...strokes.flatMap(({ tips }) => tips)];
  const near = boxOf(points.length ? points : cornersOf(replay.bounds ?? [0, 0, 0, 0]), 1.1 * reach);
  const box = boxOf([...cornersOf(near), ...(region ?? foreseen ?? []).flat()], 0);
  const pushed = new Set(gathered ?? strokes.map(({ object }) => objects[object].name));
  const chosen = (index) =>
    grasp ? objects[index].name === grasp.object : pushed.has(objects[index].name);

  const stage = new Stage("The run from above", () => {
    const now = timeline.at(player.time);
    const over = player.time >= timeline.end;
    stage.frame(box);
    drawTable(stage, replay);
    scaleBar(stage);
    objects.forEach(
      ({ rings }, index) => start[index] && stage.shape(rings, start[index], { stroke: "faint" }),
    );
    drawGhosts(stage, objects, now.done);
    drawObjects(stage, objects, over ? end : now.poses, chosen);
    drawGoals(stage, objects);
    if (region) stage.shape(region, null, { stroke: "ink", dash: DASH, width: 1.5 });
    drawStrokes(stage, now.done);
    const stroke = strokes[now.number];
    if (stroke?.predicted) stage.shape(objects[stroke.object].rings, stroke.predicted, FORESEEN);
    if (foreseen) stage.shape(foreseen, null, FORESEEN);
    if (grasp && over) drawGrasp(stage, grasp);
    else drawTool(stage, replay.tool, now);
  });
  const player = new Player((time) => {
    stage.render();
    return `Stroke ${timeline.at(time).number + 1} of ${strokes.length}, ${withUnit(time, "s", 1)}`;
  });
  player.load(timeline.end, Math.max(timeline.end / 25, 3), timeline.end);

  const [goal, ...moving] = TABLE_KEYS;
  const keys = [
    ["Start", "faint", "hollow"],
    ...(region || objects.some((each) => each.goal) ? [goal] : []),
    ...(strokes.length ? [...moving, ["Predicted", "violet", "dotted"]] : []),
    ...(grasp ? [["Grasp", "violet", "area"]] : []),
  ];
  const transport = strokes.length ? player.element : null;
  return { element: el("section.card.figure", {}, stage.element, legend(keys), transport) };
}
