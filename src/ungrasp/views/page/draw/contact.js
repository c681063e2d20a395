// One push from above: the part, both cones, the force, the votes and what may follow.

import { mm } from "../kit/format.js";
import { add, bearing, clamp, contains, cornersOf, distance } from "../kit/geometry.js";
import { heading, place, wrap } from "../kit/geometry.js";
import { DASH, DOTS, arc, centreOfMass, curl } from "./marks.js";

/** How far each mark reaches from the contact, in radii of the part. */
export const REACH = { friction: 0.72, force: 0.98, motion: 1.3, request: 1.62 };

export function drawForecast(stage, part, { path, poses, cloud }, layers) {
  if (layers.cloud) {
    for (const pose of cloud) {
      stage.shape(part.rings, pose, { stroke: "blue", alpha: 0.1, width: 1 });
    }
  }
  if (!layers.forecast) return;
  stage.shape(part.rings, poses.at(-1), { stroke: "soft", dash: [3, 4] });
  stage.line(path, { stroke: "faint", dash: DOTS, width: 1.5 });
}

export function drawTrail(stage, part, trail) {
  let last;
  for (const { pose, centre } of trail) {
    if (last && distance(centre, last) < 0.22 * part.radius) continue;
    stage.shape(part.rings, pose, { stroke: "faint", alpha: 0.55, width: 1 });
    last = centre;
  }
  stage.line(
    trail.map(({ centre }) => centre),
    { stroke: "soft", width: 1.5 },
  );
}

export function drawPush(stage, part, state, layers) {
  const { pose, centre, point, tip, contact } = state;
  const size = part.radius;
  stage.shape(part.rings, pose, { fill: "part", tint: 0.82, stroke: "ink", width: 1.5 });
  if (contact) {
    if (layers.motion) cone(stage, point, contact.motion_cone, REACH.motion * size, "blue");
    if (layers.friction) cone(stage, point, contact.friction_cone, REACH.friction * size, "orange");
  }
  if (contact && contact.mode !== "apart") {
    if (layers.votes) votes(stage, state, size);
    if (layers.cor) centreOfRotation(stage, centre, contact);
    if (layers.force) force(stage, state, size);
  }
  if (contact) {
    const end = add(point, heading(state.way), REACH.request * size - 7 / stage.scale);
    stage.arrow([point, end], { stroke: "ink", width: 1.75 });
  }
  centreOfMass(stage, centre);
  stage.dot(tip, Math.max(part.tip_radius * stage.scale, 3), { fill: "ink" });
  if (contact && contact.mode !== "apart") {
    const under = add(tip, state.normal, -part.tip_radius - 26 / stage.scale);
    stage.text(contact.mode === "stick" ? "sticks" : "slips", under, { fill: "ink", weight: 600 });
  }
}

/** Forces fill a solid wedge, and velocities a dashed one. */
function cone(stage, apex, edges, reach, colour) {
  const [right, left] = edges.map(bearing);
  const rim = arc(apex, reach, right, right + Math.abs(wrap(left - right)));
  const solid = colour === "orange";
  stage.shape([[apex, ...rim]], null, { fill: colour, tint: solid ? 0.24 : 0.11 });
  stage.line([rim[0], apex, rim.at(-1)], { stroke: colour, width: 1.5, dash: solid ? [] : DASH });
}

function force(stage, { point, centre, contact, load, length }, size) {
  const [fx, fy, moment] = contact.wrench;
  const end = add(point, heading(bearing([fx, fy])), REACH.force * size);
  stage.arrow([point, end], { stroke: "orange", width: 3.25 });
  const share = moment / (load * length);
  if (Math.abs(share) < 0.02) return;
  const away = bearing(add(centre, point, -1));
  const sweep = 1 + 4 * Math.abs(share);
  curl(stage, centre, 23, Math.sign(share), { stroke: "orange", width: 2 }, sweep, away);
}

/** Each of the three lines ends in a badge that shows its vote. */
function votes(stage, { point, way, contact }, size) {
  const [right, left] = contact.friction_cone;
  [right, heading(way), left].forEach((line, index) => {
    const pushing = index === 1;
    const end = add(point, line, pushing ? REACH.request * size + 27 / stage.scale : 1.48 * size);
    const colour = pushing ? "ink" : "orange";
    const start = add(point, line, REACH.friction * size);
    if (!pushing) stage.line([start, end], { stroke: colour, dash: DOTS, width: 1.5 });
    stage.dot(end, 11.5, { fill: "card", stroke: "rule", width: 1 });
    const sense = contact.votes[index];
    if (sense) curl(stage, end, 5.5, sense, { stroke: colour, width: 1.2 }, 5);
    else stage.text("0", end, { fill: colour, dy: 1 });
  });
}

function centreOfRotation(stage, centre, { cor, cor_distance: away }) {
  if (!cor) return;
  const [x0, y0, x1, y1] = stage.seen;
  const margin = 24 / stage.scale;
  const room = [x0 + margin, y0 + margin, x1 - margin, y1 - margin];
  const look = { stroke: "violet", width: 1.5 };
  const label = { fill: "violet", dy: -17, weight: 600 };
  let point = add(centre, cor);
  if (contains([cornersOf(room)], point)) {
    stage.line([centre, point], { ...look, dash: DOTS });
    stage.dot(point, 6.5, { ...look, fill: "card" });
    stage.dot(point, 2, { fill: "violet" });
  } else {
    const shares = cor.map((way, axis) => (room[axis + 2 * (way > 0)] - centre[axis]) / way);
    point = add(centre, cor, clamp(Math.min(...shares.map(Math.abs)), 0, 1));
    stage.line([centre, point], { ...look, dash: DOTS });
    stage.arrow([place([...point, bearing(cor)], [-14 / stage.scale, 0]), point], look);
  }
  stage.text(`CoR, ${mm(away, 0)}`, point, label);
}
