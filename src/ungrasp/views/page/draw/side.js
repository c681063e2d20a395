// A part from the side, over the bands of height at which a force slides it or tips it.

import { el, legend } from "../kit/dom.js";
import { degrees, mm, roundStep } from "../kit/format.js";
import { add, boxOf, cornersOf, heading, place, rowAt } from "../kit/geometry.js";
import { Player } from "../kit/player.js";
import { Stage } from "../kit/stage.js";
import { DASH, DOTS, centreOfMass, multiples } from "./marks.js";

export const ARROW_PIXELS = 84;

/** The picture with its player. `show` takes a sketch of a check. */
export function sideFigure() {
  let side;
  const frame = () => (side.frames.length ? rowAt(side.frames, player.time) : null);
  const stage = new Stage("The part from the side", () => side && drawSide(stage, side, frame()));
  const player = new Player(() => {
    stage.render();
    const now = frame();
    return now ? `Pushed ${mm(now[3] - side.frames[0][3], 0)}, tilt ${degrees(-now[2])}` : "";
  });
  const keys = legend([
    ["Force", "ink"],
    ["d, from the centre of mass to the edge", "violet"],
    ["Safe height, with its margin", "blue", "dashed"],
  ]);
  const element = el("section.card.figure", {}, stage.element, keys, player.element);
  function show(sketch) {
    side = sketch;
    player.play(false);
    player.load(Math.max(side.frames.length - 1, 0), 26, 0);
  }
  return { element, stage, player, show };
}

function drawSide(stage, side, frame) {
  const { top, height, ahead, pitch } = side;
  const shift = side.com_ahead ?? 0;
  const [back, , front] = boxOf(side.rings.flat());
  const [left, width] = [
    ARROW_PIXELS + Math.min(0.14 * stage.width, 90),
    front - back + 1.04 * top,
  ];
  const filling = (width * (stage.height - 36)) / (stage.width - left - 10);
  const ceiling = Math.max(1.16 * top, 1.16 * height, filling);
  stage.frame([back + shift, 0, back + shift + width, ceiling], [left, 0, 10, 36]);
  const [x0, y0, x1] = stage.seen;
  bands(stage, side);
  stage.shape([cornersOf([x0, y0, x1, 0])], null, { fill: "part" });
  stage.line(
    [
      [x0, 0],
      [x1, 0],
    ],
    { stroke: "soft" },
  );

  const [x, z, turn, touch] = frame ?? [0, 0, 0, -(side.behind ?? 0)];
  const pose = [x + shift, z, turn];
  if (x || turn) stage.shape(side.rings, [shift, 0, 0], { stroke: "faint", dash: [3, 4] });
  stage.shape(side.rings, pose, { fill: "card", tint: 0.8, stroke: "ink", width: 1.5 });
  const centre = place(pose, side.com);
  stage.line([centre, [centre[0], 0]], { stroke: "soft", dash: DOTS, width: 1.5 });
  if (!turn) {
    stage.line(
      [
        [pose[0], 0],
        [pose[0] + ahead, 0],
      ],
      { stroke: "violet", width: 3.5 },
    );
    stage.text(`d = ${mm(ahead)}`, [pose[0] + ahead / 2, 0], { fill: "violet", dy: 15 });
  }
  centreOfMass(stage, centre, 7);
  const contact = [touch + shift, height];
  const tail = add(contact, heading(-pitch), -ARROW_PIXELS / stage.scale);
  stage.arrow([tail, add(contact, heading(-pitch), -2 / stage.scale)], { stroke: "ink", width: 3 });
}

function bands(stage, side) {
  const [x0, , x1, sky] = stage.seen;
  const level = (height) => Math.min(Math.max(height ?? sky, side.tips_back_below), sky);
  const sure = side.force[1] == null ? 0 : level(side.slides_below);
  const rows =
    side.verdict === "jams"
      ? [["Jams", "faint", 0, sky]]
      : [
          ["May tip back", "orange", 0, Math.min(side.tips_back_below, sure)],
          ["Slides", "blue", level(0), sure],
          ["Undecided", "yellow", sure, level(side.tips_above)],
          ["Tips", "orange", level(side.tips_above), sky],
        ];
  for (const [name, colour, low, high] of rows.filter((row) => row[3] > row[2])) {
    stage.shape([cornersOf([x0, low, x1, high])], null, { fill: colour, tint: 0.11 });
    if (name === "Undecided") hatch(stage, [x0, low, x1, high]);
    if (low > 0)
      stage.line(
        [
          [x0, low],
          [x1, low],
        ],
        { stroke: "soft", width: 0.75 },
      );
    if ((high - low) * stage.scale < 15) continue;
    const bound = { Slides: ["below", side.slides_below], Tips: ["above", side.tips_above] }[name];
    const words = bound?.[1] ? `${name} ${bound[0]} ${mm(bound[1])}` : name;
    const [y, dy] = { Slides: [high, 13], Tips: [low, -12] }[name] ?? [(low + high) / 2, 0];
    stage.text(words, [x1, y], { fill: "ink", align: 1, dx: -14, dy, weight: 600 });
  }
  if (side.safe_height && side.verdict !== "jams") {
    stage.line(
      [
        [x0, side.safe_height],
        [x1, side.safe_height],
      ],
      { stroke: "blue", dash: DASH },
    );
  }
  const step = roundStep(50 / stage.scale);
  for (const y of multiples(step, step, sky - 10 / stage.scale)) {
    stage.line(
      [
        [x0, y],
        [x0 + 16 / stage.scale, y],
      ],
      { stroke: "soft", width: 1 },
    );
    stage.text(mm(y, 0), [x0, y], { dx: 8, dy: -8, align: 0, size: 11 });
  }
}

function hatch(stage, [x0, low, x1, high]) {
  for (const x of multiples(12 / stage.scale, x0 - (high - low), x1)) {
    stage.line(
      [
        [x, low],
        [x + high - low, high],
      ],
      { stroke: "yellow", alpha: 0.3, width: 1 },
    );
  }
}

/** A check's figures, by name. */
export function sideFacts(side) {
  const [least, most] = side.force.map((force) => force?.toPrecision(3) ?? "∞");
  return {
    Verdict: side.verdict,
    "Slides below": mm(side.slides_below),
    "Tips above": mm(side.tips_above),
    "Topples above": mm(side.topple_above),
    "Safe height": mm(side.safe_height && Math.floor(side.safe_height * 1e4) / 1e4),
    "Force to slide": least === most ? `${most} N` : `${least} to ${most} N`,
    "Balance angle": degrees(side.balance),
    "Energy to topple": `${(side.energy * 1000).toFixed(1)} mJ`,
  };
}
