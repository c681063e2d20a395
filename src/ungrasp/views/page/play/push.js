// The Push view: its controls, its handles and its two pictures.

import { REACH, drawForecast, drawPush, drawTrail } from "../draw/contact.js";
import { grid, scaleBar } from "../draw/marks.js";
import { drawSurface } from "../draw/surface.js";
import { button, card, el, legend, readouts } from "../kit/dom.js";
import { add, bearing, boxOf, clamp, contains, distance } from "../kit/geometry.js";
import { heading, unplace, wrap } from "../kit/geometry.js";
import { playButton, ticker } from "../kit/player.js";
import { Stage } from "../kit/stage.js";
import { group, menu, partOptions, slider, toggle } from "./controls.js";
import { addHandle, turnable } from "./handles.js";
import { Notice } from "./notice.js";
import { outliner } from "./outliner.js";
import { PUSH_FACTS, PUSH_KEYS, pushFacts } from "./push-facts.js";
import { PushModel } from "./push-model.js";

const STROKE_SECONDS = 3;

export function pushView(link, shelf) {
  const [notice, facts, layers, angles] = [new Notice(), readouts(PUSH_FACTS), {}, { yaw: -2.45, tilt: 0.42 }];
  let [camera, goodCom, owed] = [null, null, 0];

  const place = (since, near) => {
    play(false);
    model.place(since, near);
  };
  const along = slider("Contact point", { unit: "mm", min: -200, max: 200, step: 0.5, value: 32 }, place);
  const angle = slider("Push angle", { unit: "°", min: -85, max: 85, step: 0.5, value: -6 }, place);
  const grip = { min: 0, max: 1.5, step: 0.01, value: shelf.parts[0].own ? shelf.parts[0].grip : 0.5 };
  const friction = slider("Pusher friction", grip, (since) => clock.running || place(since));
  const shape = menu("Shape", partOptions(shelf, (part) => !part.tall), () => {
    [model.com, goodCom, start, along.value] = [null, null, null, 0];
    reset();
  });
  const byHand = toggle("The pointer is the pusher", (on) => {
    stage.element.classList.toggle("captive", on);
    place();
  });
  const free = () => byHand.box.checked && !pen.drawing;

  const settings = () => ({ kind: shape.value, friction: friction.value, along: along.value, angle: angle.value });
  const model = new PushModel(link, notice, settings, changed, () => {
    model.com = goodCom;
    play(false);
  });

  function changed(asked) {
    const { state, part } = model;
    if (asked.describe) {
      along.limit(-part.perimeter / 2, part.perimeter / 2);
      camera = null;
    }
    goodCom = asked.com;
    if ((asked.to || asked.near) && state.contact && !(asked.to && model.channel.behind)) {
      along.value = state.along;
      if (asked.to) angle.value = state.angle;
    }
    if (clock.running && (model.left < 1e-6 || !state.contact)) play(false);
    playing.element.disabled = !model.ready || free();
    stage.render();
    surface.render();
    facts.show(pushFacts(state));
  }

  const stage = new Stage("The push from above", () => {
    const { state, part, forecast, trail } = model;
    if (!state) return;
    // The camera stays still until the part is about to leave it.
    camera ??= { at: add(state.centre, [0, 0.55 * part.radius]), half: 1.95 * part.radius };
    const slack = 1.1 * part.radius;
    if (!free()) camera.at = camera.at.map((at, axis) => clamp(at, state.centre[axis] - slack, state.centre[axis] + slack));
    stage.frame(boxOf([camera.at], camera.half), [0, 0, 0, 0]);
    grid(stage);
    scaleBar(stage);
    if (pen.drawing) return pen.draw();
    if (forecast && !free()) drawForecast(stage, part, forecast, layers);
    if (layers.trail) drawTrail(stage, part, trail);
    drawPush(stage, part, state, layers);
  });
  const surface = new Stage("The limit surface. Drag it, or use the arrow keys, to turn it.", () => {
    if (model.state) drawSurface(surface, model.state, model.part.radius, angles);
  });
  turnable(surface, angles);

  const pen = outliner(stage, notice, {
    onStart: () => play(false),
    onDone(outline) {
      shape.add([outline, "drawn"]);
      shape.value = outline;
      shape.select.dispatchEvent(new Event("change"));
    },
  });
  const placed = (point) => () => model.state?.contact && !free() ? point(model.state) : null;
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
    move: (point, since) => place(since, point),
  });
  addHandle(stage, {
    label: "The arrow's tip",
    at: placed((state) => add(state.point, heading(state.way), REACH.request * model.part.radius)),
    move(point, since) {
      angle.value = wrap(bearing(add(point, model.state.point, -1)) - bearing(model.state.normal));
      place(since);
    },
  });
  const steer = (point, since, jump) => {
    if (!model.ready || (!jump && distance(point, model.state.tip) * stage.scale < 3)) return;
    model.moveTo(point, since, jump && !contains(model.part.rings, unplace(model.state.pose, point)));
  };
  addHandle(stage, { label: "The pusher", style: "quiet", at: () => free() && model.state?.tip, move: steer })
    .style.setProperty("pointer-events", "none");
  for (const type of ["pointerenter", "pointermove"]) {
    stage.canvas.addEventListener(type, (event) => {
      const since = performance.now();
      if (free()) steer(stage.pointer(event), since, type === "pointerenter");
    });
  }

  const clock = ticker((elapsed) => {
    owed += (elapsed * model.state.stroke) / STROKE_SECONDS;
    if (model.channel.busy || !owed) return;
    model.advance(Math.min(owed, model.left));
    owed = 0;
  });
  function play(on) {
    if (on === clock.running) return;
    if (on && (model.left < 1e-6 || !model.state.contact)) model.place();
    clock.run(on);
    playing.show(on);
  }
  const playing = playButton(() => play(!clock.running));
  playing.element.disabled = true;

  let start = null;
  playing.element.addEventListener("click", () => (start ??= [along.value, angle.value]));
  function reset() {
    if (start && model.trail.length) [along.value, angle.value] = start;
    [start, camera] = [null, null];
    model.reset();
    place();
  }

  const hint = el("span.hint", {}, "Drag the contact, the arrow's tip or the centre of mass.");
  const transport = el("div.transport", {}, playing.element, button("Reset", reset), hint);
  const keys = legend(PUSH_KEYS, layers, () => stage.render());
  const vectors = legend([["Wrench", "orange"], ["Twist", "blue"], ["Friction cone", "orange", "dotted"]]);
  const limit = card("Limit surface", "drag to turn", surface.element, vectors);
  limit.classList.add("grows");
  return {
    lede: "One slow push from above: the forces that the contact can pass, the motions that it can drive, and how the part turns.",
    figure: el("section.card.figure", {}, notice.element, stage.element, keys, transport),
    controls: [
      card("Pusher", null, group(along, angle, friction, byHand)),
      card("Part", null, group(shape, pen)),
    ],
    facts: [card("At this instant", null, facts.element), limit],
    refresh() {
      place();
      model.warm().then((warmed) => warmed && place());
    },
    pause: () => play(false),
  };
}
