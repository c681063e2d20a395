// Moving and turning what is on the Plan view's table.

import { DOTS } from "../draw/marks.js";
import { add, bearing, clamp, contains, place, unplace, wrap } from "../kit/geometry.js";
import { addHandle } from "./handles.js";

const STALK_PIXELS = 26;
const rounded = (pose) => pose.map((value) => Number(value.toFixed(4)));

/** `thing` is { label, look, colour, pose(), put(pose, since), chosen(), start(), end() }.
 * Returns the function that draws the stalk of its turning handle. */
export function addThing(stage, { label, look, colour, pose, put, chosen, start, end }) {
  const middle = () => place(pose(), look.com);
  const knob = () => place(pose(), add(look.com, [0, look.reach + STALK_PIXELS / stage.scale]));
  const about = (point, theta) =>
    rounded([...add(point, place([0, 0, theta], look.com), -1), wrap(theta)]);
  const inView = (point) =>
    point.map((at, axis) => {
      const [{ seen }, edge] = [stage, 12 / stage.scale];
      return clamp(at, seen[axis] + edge, seen[axis + 2] - edge);
    });
  const body = addHandle(stage, {
    label,
    colour,
    start,
    end,
    at: middle,
    covers: (point) => contains(look.rings, unplace(pose(), point)),
    move: (point, since) => put(about(inView(point), pose()[2]), since),
  });
  // Tabbing past a part must not make it the target. Enter does.
  body.onfocus = body.onclick = ({ type }) => {
    start(type === "focus");
    end();
  };
  addHandle(stage, {
    label: `Turn ${label[0].toLowerCase()}${label.slice(1)}`,
    colour,
    start,
    end,
    at: () => chosen() && knob(),
    move: (point, since) =>
      put(about(middle(), bearing(add(point, middle(), -1)) - Math.PI / 2), since),
  });
  return () => {
    body.classList.toggle("quiet", !chosen());
    if (chosen()) stage.line([middle(), knob()], { stroke: colour, dash: DOTS, width: 1.5 });
  };
}
