// Logged pushes, one after another: each moves as predicted, towards where it was measured to end.

import { DASH, scaleBar } from "../draw/marks.js";
import { drawObjects, drawTable, drawTool } from "../draw/table.js";
import { el, legend } from "../kit/dom.js";
import { boxOf, place, rowAt } from "../kit/geometry.js";
import { Player } from "../kit/player.js";
import { Stage } from "../kit/stage.js";

const MOVING = 0.65;
const KEYS = [
  ["Start", "faint", "hollow"],
  ["Predicted", "blue", "area"],
  ["Measured end", "orange", "hollow.dashed"],
  ["Pusher", "ink"],
];

export function pushesFigure({ objects, obstacles, tool, pushes, count }) {
  const numberAt = (time) => Math.min(Math.floor(time), pushes.length - 1);
  const stage = new Stage("A logged push from above", () => {
    const number = numberAt(player.time);
    const { object, poses, tips, angles, measured } = pushes[number];
    const part = objects[object];
    const frame = Math.min((player.time - number) / MOVING, 1) * (poses.length - 1);
    const centres = [...poses, measured ?? poses[0]].map((pose) => place(pose, part.com));
    stage.frame(boxOf([...centres, ...tips], 1.1 * part.radius));
    drawTable(stage, { obstacles });
    scaleBar(stage);
    stage.shape(part.rings, poses[0], { stroke: "faint" });
    drawObjects(stage, [part], [rowAt(poses, frame)], () => true);
    if (measured) stage.shape(part.rings, measured, { stroke: "orange", dash: DASH, width: 2 });
    stage.line(tips, { stroke: "ink" });
    drawTool(stage, tool, {
      tip: [...rowAt(tips, frame), angles?.[Math.round(frame)] ?? 0],
      down: true,
    });
  });
  const player = new Player((time) => {
    stage.render();
    const shown = `${numberAt(time) + 1} of ${pushes.length}${count > pushes.length ? " shown" : ""}`;
    return `Row ${pushes[numberAt(time)].row}, push ${shown}`;
  });
  player.load(pushes.length, 0.6, MOVING);
  return { element: el("section.card.figure", {}, stage.element, legend(KEYS), player.element) };
}
