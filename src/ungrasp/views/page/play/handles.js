// Things to drag on a stage. Each is a button, so a finger or the arrow keys can move it too.

import { el } from "../kit/dom.js";
import { add } from "../kit/geometry.js";

const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** `at` gives its point, or nothing to hide it. `move` gets the new point, and the time at which
 * the event's handler began. `covers` says whether a point of the picture also grabs it. */
export function addHandle(stage, { label, colour = "ink", style, at, move, start, end, covers }) {
  const element = el(`button.handle${style ? `.${style}` : ""}`, {
    type: "button",
    "aria-label": label,
    "aria-description": "Drag it, or use the arrow keys.",
    title: label,
  });
  element.style.setProperty("--key", `var(--${colour})`);
  let offset = null;

  function grab(event) {
    if (event.button) return;
    event.preventDefault();
    offset = add(at(), stage.pointer(event), -1);
    element.setPointerCapture(event.pointerId);
    start?.();
  }
  element.onpointerdown = grab;
  element.onpointermove = (event) => {
    const since = performance.now();
    if (offset) move(add(stage.pointer(event), offset), since);
  };
  element.onlostpointercapture = () => {
    offset = null;
    end?.();
  };
  element.onkeydown = (event) => {
    if (!KEYS[event.key]) return;
    event.preventDefault();
    const point = add(at(), KEYS[event.key], (event.shiftKey ? 25 : 5) / stage.scale);
    start?.();
    move(point, performance.now());
    end?.();
  };
  function place() {
    const point = at();
    element.hidden = !point;
    if (point)
      element.style.translate = stage
        .toScreen(point)
        .map((n) => `${n}px`)
        .join(" ");
  }
  stage.handles.push({ element, place, grab, covers });
  stage.element.append(element);
  return element;
}

export function clearHandles(stage) {
  for (const { element } of stage.handles.splice(0)) element.remove();
}

/** Let a mouse grab a handle anywhere on what it `covers`. A finger there scrolls the page. */
export function grabByBody(stage) {
  const under = (event) =>
    event.pointerType !== "touch" &&
    stage.handles.findLast(
      ({ covers, element }) => !element.hidden && covers?.(stage.pointer(event)),
    );
  stage.canvas.addEventListener("pointerdown", (event) => under(event)?.grab?.(event));
  stage.canvas.addEventListener("pointermove", (event) => {
    stage.canvas.style.cursor = under(event) ? "grab" : "";
  });
}

/** Turn a picture in three dimensions, by dragging or with the arrow keys. */
export function turnable(stage, angles, onTurn) {
  const { canvas } = stage;
  const turn = (across, up) => {
    angles.yaw += across;
    angles.tilt = Math.min(Math.max(angles.tilt - up, -1.5), 1.5);
    onTurn();
  };
  let last;
  stage.element.classList.add("turnable");
  canvas.tabIndex = 0;
  canvas.onpointerdown = (event) => {
    last = event;
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    turn((event.clientX - last.clientX) / 90, (last.clientY - event.clientY) / 90);
    last = event;
  };
  canvas.onkeydown = (event) => {
    if (!KEYS[event.key]) return;
    event.preventDefault();
    turn(...KEYS[event.key].map((way) => 0.12 * way));
  };
}
