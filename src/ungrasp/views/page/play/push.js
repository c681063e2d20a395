// The Push view: its controls, its handles and its two pictures.

import { drawForecast, drawPush, drawTrail } from "../draw/contact.js";
import { grid, scaleBar } from "../draw/marks.js";
import { button, card, el, legend, readouts } from "../kit/dom.js";
import { add, boxOf, clamp } from "../kit/geometry.js";
import { playButton, ticker } from "../kit/player.js";
import { Stage } from "../kit/stage.js";
import { group, menu, partOptions, slider, toggle } from "./controls.js";
import { Notice } from "./notice.js";
import { outliner } from "./outliner.js";
import { PUSH_FACTS, PUSH_KEYS, pushFacts } from "./push-facts.js";
import { STEEPEST, addPushHandles } from "./push-handles.js";
import { PushModel } from "./push-model.js";
import { surfaceCard } from "./push-surface.js";

const STROKE_SECONDS = 3;

export function pushView(link, shelf) {
  const [notice, facts, layers] = [new Notice(), readouts(PUSH_FACTS), {}];
  let [camera, goodCom, goodKind, start, owed] = [null, null, 0, null, 0];

  const place = (since, dragged) => {
    play(false);
    model.place(since, dragged);
  };
  const along = slider(
    "Contact point",
    { unit: "mm", min: -200, max: 200, step: 0.5, value: 32 },
    place,
  );
  const angle = slider(
    "Push angle",
    { unit: "°", min: -STEEPEST, max: STEEPEST, step: 0.5, value: -6 },
    place,
  );
  const grip = {
    min: 0,
    max: 1.5,
    step: 0.01,
    value: shelf.parts[0].own ? shelf.parts[0].grip : 0.5,
  };
  const friction = slider("Pusher friction", grip, (since) => clock.running || place(since));
  const shape = menu(
    "Shape",
    partOptions(shelf, (part) => !part.tall),
    () => {
      [model.com, goodCom, start, along.value] = [null, null, null, 0];
      reset();
    },
  );
  const byHand = toggle("The pointer is the pusher", (on) => {
    stage.element.classList.toggle("captive", on);
    place();
  });
  const free = () => byHand.box.checked && !pen.drawing;

  const settings = () => ({
    kind: shape.value,
    friction: friction.value,
    along: along.value,
    angle: angle.value,
  });
  const model = new PushModel(link, notice, settings, changed, () => {
    [model.com, shape.value] = [goodCom, goodKind];
    play(false);
  });

  function changed(asked, dragged) {
    const { state, part } = model;
    if (asked.describe) {
      along.limit(-part.perimeter / 2, part.perimeter / 2);
      camera = null;
    }
    [goodCom, goodKind] = [asked.com, asked.kind];
    // The sliders follow the answer, so that repainting them never comes before it.
    if (dragged?.near) along.value = state.along;
    if (dragged?.angle != null) angle.value = state.angle;
    if (asked.to && state.contact && !model.channel.behind) {
      [along.value, angle.value] = [state.along, state.angle];
    }
    if (clock.running && (model.left < 1e-6 || !state.contact)) play(false);
    playing.element.disabled = !model.ready || free();
    stage.render();
    surface.render();
    facts.show(pushFacts(state));
    if (!model.ready) model.warm().then((warmed) => warmed && place());
  }

  const stage = new Stage("The push from above", () => {
    const { state, part, forecast, trail } = model;
    if (!state) return;
    // The camera stays still until the part is about to leave it.
    camera ??= { at: add(state.centre, [0, 0.55 * part.radius]), half: 1.95 * part.radius };
    const slack = 1.1 * part.radius;
    if (!free())
      camera.at = camera.at.map((at, axis) =>
        clamp(at, state.centre[axis] - slack, state.centre[axis] + slack),
      );
    stage.frame(boxOf([camera.at], camera.half), [0, 0, 0, 0]);
    grid(stage);
    scaleBar(stage);
    if (pen.drawing) return pen.draw();
    if (forecast && !free()) drawForecast(stage, part, forecast, layers);
    if (layers.trail) drawTrail(stage, part, trail);
    drawPush(stage, part, state, layers);
  });
  const surface = surfaceCard(model);

  const pen = outliner(stage, notice, {
    onStart: () => play(false),
    onDone(outline) {
      shape.add([outline, "drawn"]);
      shape.value = outline;
      shape.select.dispatchEvent(new Event("change"));
    },
  });
  addPushHandles({ stage, model, place, free });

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
  return {
    lede: "One slow push: the forces that the contact can pass, and the motions that it can drive.",
    figure: el("section.card.figure", {}, notice.element, stage.element, keys, transport),
    controls: [
      card("Pusher", null, group(along, angle, friction, byHand)),
      card("Part", null, group(shape, pen)),
    ],
    facts: [card("At this instant", null, facts.element), surface.element],
    refresh: () => place(),
    pause: () => play(false),
  };
}
