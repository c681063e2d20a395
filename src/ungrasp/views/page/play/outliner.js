// Drawing an outline, corner by corner.

import { button } from "../kit/dom.js";
import { add, boxOf, distance } from "../kit/geometry.js";
import { addHandle } from "./handles.js";

const MOST_CORNERS = 200;
const HINT =
  "Click each corner, then the first again. Or move the pen with the arrow keys, and press Enter. Escape cancels.";

/** `onDone` gets the outline about its own middle, and where that middle is. */
export function outliner(stage, notice, { onStart, onDone }) {
  let [corners, pen, others] = [null, null, []];
  const element = button("Draw an outline", () => (corners ? finish() : start()));

  function start() {
    onStart?.();
    [corners, pen] = [[], stage.toWorld([stage.width / 2, stage.height / 2])];
    others = stage.handles.splice(0);
    for (const each of others) each.element.hidden = true;
    const handle = addHandle(stage, {
      label: "The pen",
      colour: "blue",
      at: () => pen,
      move: hover,
    });
    handle.style.pointerEvents = "none";
    handle.onclick = () => mark(pen);
    handle.addEventListener("keydown", ({ key }) => key === "Escape" && stop());
    show(true);
    handle.focus({ preventScroll: true });
    stage.element.scrollIntoView({ block: "nearest" });
  }

  function hover(point) {
    pen = point;
    stage.render();
  }

  function mark(point) {
    const near = (corner) => corner && distance(corner, point) * stage.scale < 12;
    if (corners.length > 2 && near(corners[0])) return finish();
    if (!near(corners.at(-1)) && corners.length < MOST_CORNERS) corners.push(point);
    hover(point);
  }

  function stop() {
    if (!corners) return;
    stage.handles.pop().element.remove();
    stage.handles.push(...others);
    corners = null;
    show(false);
  }

  function finish() {
    const drawn = corners;
    stop();
    if (drawn.length < 3) return;
    const [x0, y0, x1, y1] = boxOf(drawn);
    const middle = [(x0 + x1) / 2, (y0 + y1) / 2];
    const rounded = (point) => point.map((value) => Number(value.toFixed(4)));
    onDone(
      drawn.map((corner) => rounded(add(corner, middle, -1))),
      rounded(middle),
    );
  }

  function show(drawing) {
    element.textContent = drawing ? "Finish the outline" : "Draw an outline";
    stage.element.classList.toggle("captive", drawing);
    notice.problem();
    notice.hint(drawing ? HINT : "");
    stage.render();
  }

  stage.canvas.addEventListener("pointermove", (event) => corners && hover(stage.pointer(event)));
  stage.canvas.addEventListener("pointerdown", (event) => {
    if (!corners) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    mark(stage.pointer(event));
  });
  return {
    element,
    stop,
    get drawing() {
      return corners !== null;
    },
    draw() {
      stage.line([...corners, pen], { stroke: "blue", fill: "blue", tint: 0.15, width: 1.5 });
      for (const corner of corners) stage.dot(corner, 3.5, { fill: "blue" });
    },
  };
}
