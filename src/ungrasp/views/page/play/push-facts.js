// The Push view's legend and readouts.

import { DEGREE, degrees, fixed, mm, withUnit } from "../kit/format.js";
import { bearing, wrap } from "../kit/geometry.js";

export const PUSH_KEYS = [
  ["Requested direction", "ink"],
  ["Force and moment", "orange", "line", "force"],
  ["Friction cone: forces", "orange", "area", "friction"],
  ["Motion cone: velocities", "blue", "area.dashed", "motion"],
  ["Mason's votes", "orange", "dotted", "votes"],
  ["Centre of rotation", "violet", "dot", "cor"],
  ["Predicted end", "soft", "hollow.dashed", "forecast"],
  ["Possible outcomes", "blue", "hollow", "cloud"],
  ["Trail", "soft", "line", "trail"],
];

export const PUSH_FACTS = [
  "Contact",
  "CoR distance",
  "Turn rate",
  "Mason's votes",
  "Force",
  "Force angle",
  "Moment",
  "Friction cone",
  "Motion cone",
  "Friction length c",
];

export function pushFacts({ contact, normal, length }) {
  const facts = { Contact: "apart", "Friction length c": mm(length) };
  if (!contact) return facts;
  const lean = (vector) => wrap(bearing(vector) - bearing(normal));
  const [right, left] = contact.motion_cone.map(lean);
  facts["Friction cone"] = `±${degrees(contact.half_angle)}`;
  facts["Motion cone"] = `${degrees(right)} to ${degrees(left)}`;
  if (contact.mode === "apart") return facts;
  const { wrench, votes, sense } = contact;
  const ayes = votes.filter((vote) => vote === sense).length;
  const noes = votes.filter((vote) => vote === -sense).length;
  return {
    ...facts,
    Contact: contact.mode === "stick" ? "sticks" : "slips",
    "CoR distance": mm(contact.cor_distance),
    "Turn rate": `${fixed(contact.twist[2] / DEGREE / 1000, 2)} °/mm`,
    "Mason's votes": sense
      ? `${ayes}–${noes} ${sense > 0 ? "anticlockwise" : "clockwise"}`
      : "no turn",
    Force: withUnit(Math.hypot(wrench[0], wrench[1]), "N", 2),
    "Force angle": degrees(lean(wrench)),
    Moment: withUnit(wrench[2] * 1000, "mN·m", 1),
  };
}
