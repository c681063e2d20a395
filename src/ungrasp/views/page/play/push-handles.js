// What can be dragged in the Push view.

import { REACH } from "../draw/contact.js";
import { DEGREE } from "../kit/format.js";
import {
  add,
  bearing,
  clamp,
  contains,
  distance,
  heading,
  unplace,
  wrap,
} from "../kit/geometry.js";
import { addHandle } from "./handles.js";

/** Degrees from the normal. */
export const STEEPEST = 85;

/** `place` asks for the tip to be put on the edge. While `free()`, the pointer is the pusher. */
export function addPushHandles({ stage, model, place, free }) {
  const placed = (point) => () => (model.state?.contact && !free() ? point(model.state) : null);
  addHandle(stage, {
    label: "The centre of mass",
    style: "ring",
    at: () => (free() ? null : model.state?.centre),
    move(point, since) {
      model.com = unplace(model.state.pose, point);
      place(since);
    },
  });
  addHandle(stage, {
    label: "The contact",
    at: placed((state) => state.point),
    move: (point, since) => place(since, { near: point }),
  });
  addHandle(stage, {
    label: "The arrow's tip",
    at: placed((state) => add(state.point, heading(state.way), REACH.request * model.part.radius)),
    move(point, since) {
      const lean = wrap(bearing(add(point, model.state.point, -1)) - bearing(model.state.normal));
      place(since, { angle: clamp(lean, -STEEPEST * DEGREE, STEEPEST * DEGREE) });
    },
  });
  const steer = (point, since, jump) => {
    if (!model.ready || (!jump && distance(point, model.state.tip) * stage.scale < 3)) return;
    model.moveTo(
      point,
      since,
      jump && !contains(model.part.rings, unplace(model.state.pose, point)),
    );
  };
  addHandle(stage, {
    label: "The pusher",
    style: "quiet",
    at: () => free() && model.state?.tip,
    move: steer,
  }).style.setProperty("pointer-events", "none");
  for (const type of ["pointerenter", "pointermove"]) {
    stage.canvas.addEventListener(type, (event) => {
      const since = performance.now();
      if (free()) steer(stage.pointer(event), since, type === "pointerenter");
    });
  }
}
