// The limit surface in three dimensions, with the present wrench on it and the twist normal to it.
// Forces are drawn over the sliding force, and moments over that force times `radius`.

import { fixed } from "../kit/format.js";
import { DOTS } from "./marks.js";

const TURN = 2 * Math.PI;
const AXES = [
  [1.45, 0, 0],
  [0, 1.45, 0],
];

/** The surface itself, which changes only with the part and with the angle of view. */
export function drawCage(stage, { load, length }, radius, angles) {
  const squash = length / radius;
  const { flat, curve } = camera(stage, squash, angles);
  const at = (round, up) => [
    Math.cos(up) * Math.cos(round),
    Math.cos(up) * Math.sin(round),
    squash * Math.sin(up),
  ];
  const circle = (point) => Array.from({ length: 49 }, (_, index) => point((index * TURN) / 48));
  const minor = Math.hypot(Math.sin(angles.tilt), squash * Math.cos(angles.tilt));
  const outline = circle((angle) => [Math.cos(angle), minor * Math.sin(angle)]);
  stage.shape([outline], null, { fill: "part", tint: 0.6, stroke: "soft", width: 1 });
  const wire = { stroke: "faint", width: 0.7 };
  for (const up of [-1, -0.5, 0, 0.5, 1])
    curve(
      circle((round) => at(round, up)),
      wire,
      0.2,
    );
  for (const part of [0, 1, 2, 3])
    curve(
      circle((up) => at((part * TURN) / 8, up)),
      wire,
      0.2,
    );

  [...AXES, [0, 0, squash + 0.5]].forEach((axis, index) => {
    const surface = axis.map((value) => Math.sign(value) * (index < 2 ? 1 : squash));
    stage.line([[0, 0], flat(surface)], { stroke: "soft", dash: DOTS });
    stage.line([flat(surface), flat(axis)], { stroke: "soft", width: 1 });
    stage.text(["fx", "fy", "τ"][index], flat(axis.map((value) => 1.1 * value)));
  });
  const limits = `Slides at ${fixed(load, 2)} N, spins at ${fixed(load * length * 1000, 1)} mN·m`;
  stage.text(limits, stage.toWorld([14, stage.height - 8]), { align: 0 });
}

/** The wrenches that the friction cone allows, the present one, and its twist. */
export function drawWrench(stage, { contact, load, length }, radius, angles) {
  if (!contact) return;
  const { flat, faces, curve } = camera(stage, length / radius, angles);
  const scaled = ([fx, fy, moment]) => [fx / load, fy / load, moment / (load * radius)];
  curve(contact.reachable.map(scaled), { stroke: "orange", width: 2, dash: [1, 4] }, 0.45);
  if (contact.mode === "apart") return;
  const wrench = scaled(contact.wrench);
  const twist = [contact.twist[0], contact.twist[1], contact.twist[2] * radius];
  const end = wrench.map((value, axis) => value + (0.55 * twist[axis]) / Math.hypot(...twist));
  const alpha = faces(wrench) ? 1 : 0.6;
  stage.arrow([[0, 0], flat(wrench)], { stroke: "orange", width: 2.5, alpha });
  stage.arrow([flat(wrench), flat(end)], { stroke: "blue", width: 2.5, alpha });
  stage.dot(flat(wrench), 3, { fill: "ink" });
}

function camera(stage, squash, { yaw, tilt }) {
  stage.frame([-1.55, -1.15, 1.55, 1.25], [8, 8, 8, 26]);
  const [cy, sy, ct, st] = [Math.cos(yaw), Math.sin(yaw), Math.cos(tilt), Math.sin(tilt)];
  const flat = ([x, y, z]) => [cy * x - sy * y, st * (sy * x + cy * y) + ct * z];
  const faces = ([x, y, z]) => -ct * (sy * x + cy * y) + (st * z) / squash ** 2 >= 0;
  /** What is behind the surface shows through it, as faintly as `hidden`. */
  function curve(points, look, hidden) {
    stage.line(points.map(flat), { ...look, alpha: hidden });
    const runs = [[]];
    for (const point of points) {
      if (faces(point)) runs.at(-1).push(flat(point));
      else runs.push([]);
    }
    stage.lines(runs, look);
  }
  return { flat, faces, curve };
}
