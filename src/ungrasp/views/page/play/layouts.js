// What stands on the Plan view's table to begin with, and how each thing looks.

import { boxOf } from "../kit/geometry.js";

const QUARTER = Math.PI / 2;

/** [make, words] for each starting layout. */
export function layouts(shelf) {
  const part = (name) => shelf.parts.findIndex((each) => !each.own && each.name === name);
  const wall = shelf.obstacles.findIndex((each) => !each.own);
  const own = (things, make) =>
    things.flatMap((each, kind) => (each.own ? [make(each, kind)] : []));
  const yours = () => ({
    own: true,
    target: shelf.target,
    objects: own(shelf.parts, ({ pose, goal }, kind) => ({ kind, pose: pose ?? [0, 0, 0], goal })),
    obstacles: own(shelf.obstacles, (_, kind) => ({ kind, pose: [0, 0, 0] })),
  });
  const open = () => ({
    objects: [{ kind: part("tee"), pose: [-0.2, -0.08, 2], goal: [0.2, 0.08, 0] }],
    obstacles: [],
  });
  const doorway = () => ({
    objects: [{ kind: part("tee"), pose: [-0.24, -0.12, 2], goal: [0.24, -0.1, 0] }],
    obstacles: [
      { kind: wall, pose: [0, -0.2, 0] },
      { kind: wall, pose: [0, 0.2, 0] },
    ],
  });
  const slalom = () => ({
    objects: [{ kind: part("box"), pose: [-0.29, -0.17, QUARTER], goal: [0.29, 0.17, 0] }],
    obstacles: [
      { kind: wall, pose: [-0.12, -0.12, 0] },
      { kind: wall, pose: [0.12, 0.12, 0] },
    ],
  });
  const ours = [
    [open, "Open table"],
    [doorway, "Doorway"],
    [slalom, "Slalom"],
  ];
  return shelf.bounds.own ? [[yours, "Your scene"], ...ours] : ours;
}

/** A thing's rings, with the point that it is held by and how far it reaches from there. */
export function lookOf(catalogue, { kind }) {
  const { rings, com, centre, name = "drawn" } = catalogue[kind] ?? { rings: [kind] };
  const box = boxOf(rings.flat());
  const middle = com ?? centre ?? [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2];
  return { name, rings, com: middle, reach: box[3] - middle[1] };
}

export function download(name, text) {
  const address = URL.createObjectURL(new Blob([text], { type: "application/toml" }));
  Object.assign(document.createElement("a"), { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 10_000);
}
