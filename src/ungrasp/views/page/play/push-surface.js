// The Push view's limit surface. Its cage has a canvas of its own, which a drag need not redraw.

import { drawCage, drawWrench } from "../draw/surface.js";
import { card, legend } from "../kit/dom.js";
import { Stage } from "../kit/stage.js";
import { turnable } from "./handles.js";

const KEYS = [
  ["Wrench", "orange"],
  ["Twist", "blue"],
  ["Friction cone", "orange", "dotted"],
];

export function surfaceCard(model) {
  const angles = { yaw: -2.45, tilt: 0.42 };
  const layer = (label, draw) =>
    new Stage(label, (stage) => model.state && draw(stage, model.state, model.part.radius, angles));
  const cage = layer("", drawCage);
  const wrench = layer(
    "The limit surface. Drag it, or use the arrow keys, to turn it.",
    drawWrench,
  );
  cage.element.classList.add("under");
  cage.canvas.setAttribute("aria-hidden", "true");
  wrench.element.prepend(cage.element);

  let drawn;
  function render() {
    const wanted = [model.state?.load, model.state?.length, angles.yaw, angles.tilt].join();
    if (wanted !== drawn) cage.render();
    drawn = wanted;
    wrench.render();
  }
  turnable(wrench, angles, render);
  const element = card("Limit surface", "drag to turn", wrench.element, legend(KEYS));
  element.classList.add("grows");
  return { element, render };
}
