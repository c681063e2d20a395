// The Tip view: one force on a tall part, from the side.

import { ARROW_PIXELS, sideFacts, sideFigure } from "../draw/side.js";
import { card, el, readouts } from "../kit/dom.js";
import { add, bearing, heading } from "../kit/geometry.js";
import { group, menu, partOptions, slider } from "./controls.js";
import { addHandle } from "./handles.js";
import { Channel } from "./link.js";
import { Notice } from "./notice.js";

const FACTS = [
  "Verdict",
  "Slides below",
  "Tips above",
  "Topples above",
  "Safe height",
  "Force to slide",
  "Balance angle",
  "Energy to topple",
];

export function tipView(link, shelf) {
  const [notice, facts, figure] = [new Notice(), readouts(FACTS), sideFigure()];
  const channel = new Channel(link, "tip", notice, "the library");
  const [sequel, advice] = [el("p.words"), el("div")];
  let side;

  function ask(since) {
    const keys = () => ({
      kind: kind.value,
      height: height.value,
      pitch: pitch.value,
      direction: direction.value,
      friction: [low.value, high.value],
      grip: grip.value,
      com_ahead: ahead.value,
      com_height: up.value,
    });
    channel.send(keys, show, { since });
  }

  function show(answer) {
    side = answer;
    figure.show(side);
    facts.show(sideFacts(side));
    sequel.textContent = side.sequel;
    advice.replaceChildren(...side.advice.map((step) => el("p.words", {}, step)));
  }

  const length = { unit: "mm", min: 0, max: 1000, step: 0.5, value: 0 };
  const friction = { min: 0.05, max: 1.5, step: 0.01, value: 0.3 };
  const height = slider("Contact height", length, ask);
  const pitch = slider("Pitch, downward", { unit: "°", min: -60, max: 80, value: 0 }, ask);
  const direction = slider("Direction", { unit: "°", min: 0, max: 360, value: 0 }, ask);
  const grip = slider("Pusher friction", { ...friction, min: 0 }, ask);
  const low = slider("Lowest friction", friction, (since) => {
    high.value = Math.max(high.value, low.value);
    ask(since);
  });
  const high = slider("Highest friction", friction, (since) => {
    low.value = Math.min(high.value, low.value);
    ask(since);
  });
  const ahead = slider("Shifted ahead", length, ask);
  const up = slider("Above the table", length, ask);
  const kind = menu(
    "Shape",
    partOptions(shelf, (part) => part.tall || part.own),
    () => {
      choose();
      ask();
    },
  );

  function choose() {
    const part = shelf.parts[kind.value];
    height.limit(0, part.top);
    up.limit(0.0005, Math.max(part.top, 0.0005));
    ahead.limit(-part.radius, part.radius);
    [height.value, up.value, ahead.value] = [0.7 * part.top, part.com_height, 0];
    [low.value, high.value, grip.value] = [...part.friction, part.grip];
  }
  choose();

  const { stage, player } = figure;
  const atRest = (point) => () => (side && !player.time ? point() : null);
  const contact = () => [side.com_ahead - (side.behind ?? 0), side.height];
  addHandle(stage, {
    label: "The centre of mass",
    style: "ring",
    at: atRest(() => [side.com_ahead, side.com[1]]),
    move(point, since) {
      [ahead.value, up.value] = point;
      ask(since);
    },
  });
  addHandle(stage, {
    label: "The contact",
    style: "ring",
    at: atRest(contact),
    move(point, since) {
      height.value = point[1];
      ask(since);
    },
  });
  addHandle(stage, {
    label: "The arrow's tail",
    at: atRest(() => add(contact(), heading(-side.pitch), -ARROW_PIXELS / stage.scale)),
    move(point, since) {
      pitch.value =
        Math.round(-bearing(add(contact(), point, -1)) * (180 / Math.PI)) * (Math.PI / 180);
      ask(since);
    },
  });
  figure.element.prepend(notice.element);
  return {
    lede: "A low push slides a part, and a high one tips it. In between, the friction decides.",
    figure: figure.element,
    controls: [
      card("Force", null, group(height, pitch, direction, grip)),
      card("Part and table", null, group(kind, low, high)),
      card("Centre of mass", null, group(ahead, up)),
    ],
    facts: [card("This push", null, facts.element), card("What follows", null, sequel, advice)],
    refresh: ask,
    pause: () => player.play(false),
  };
}
