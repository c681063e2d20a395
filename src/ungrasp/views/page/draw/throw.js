// A throw's four pictures, on one player.

import { el, legend } from "../kit/dom.js";
import { DEGREE, degrees, fixed, mm, ms, withUnit } from "../kit/format.js";
import { Player } from "../kit/player.js";
import { Stage } from "../kit/stage.js";
import { drawChart } from "./chart.js";
import { MODEL_LOOKS, drawFlight } from "./flight.js";
import { drawGrip, drawPhases, phaseAt, phasesHeight, timeAt } from "./release.js";

const FRAMES_A_SECOND = 45;

/** `live` may give what is being dragged, ahead of the sketch: { box, bin, pads }. */
export function throwFigure(live = () => ({})) {
  let sketch;
  const stage = (label, draw) => new Stage(label, (own) => sketch && draw(own));
  const flight = stage("The throw", (own) => drawFlight(own, sketch, player.time, live()));
  const grip = stage("The grip", (own) => drawGrip(own, sketch, player.time, live().pads));
  const phases = stage("The release's phases", (own) => drawPhases(own, sketch, player.time));
  const spread = stage("The landings", (own) => drawSpread(own, sketch));
  const player = new Player((frame) => {
    for (const each of [flight, grip, phases]) each.render();
    const time = timeAt(sketch, frame);
    return `${ms(time)}, ${phaseAt(sketch.models[0], time)}`;
  });
  const keys = el("div");
  Object.assign(phases.element.style, { flex: "none", minHeight: 0, height: "78px" });
  grip.element.style.height = "140px";
  const parts = [flight.element, keys, phases.element, player.element];

  function show(next) {
    const pivot = next.models[0].phases.find(([phase]) => phase === "pivot")?.[1] ?? Infinity;
    const late = next.times.findIndex(
      (time) => time > (pivot + 2 * next.times[next.release[1]]) / 3,
    );
    const time = sketch ? player.time : late < 0 ? next.release[1] : late;
    sketch = next;
    const models = sketch.models.map(({ name }, at) => [
      name,
      MODEL_LOOKS[at][0],
      MODEL_LOOKS[at][2],
    ]);
    keys.replaceChildren(legend([["The pads' path", "soft"], ...models]));
    phases.element.style.height = `${phasesHeight(sketch)}px`;
    player.load(sketch.times.length - 1, FRAMES_A_SECOND, time);
    spread.render();
  }
  return { element: el("section.card.figure", {}, ...parts), flight, grip, spread, player, show };
}

function drawSpread(stage, { misses, angles, bin }) {
  const landed = misses.flatMap((miss, at) =>
    miss == null ? [] : [[miss * 1000, angles[at] / DEGREE]],
  );
  drawChart(stage, {
    x: bin.half_width ? "from the bin's middle (mm)" : "x (mm)",
    y: "angle (°)",
    series: [{ points: landed }],
    band: [-1000 * bin.half_width, 1000 * bin.half_width],
  });
}

/** A throw's figures, by name. */
export function throwFacts({ models: [first], hit_probability: hits, spread, angle_spread: turn }) {
  const begins = (phase) => first.phases.find(([name]) => name === phase)?.[1];
  const landed = first.landing && spread != null;
  return {
    Hits: hits == null ? null : `${fixed(hits * 100, 1)} %`,
    "Lands at": landed ? `${fixed(first.landing[0] * 1000, 1)} ± ${mm(spread)}` : null,
    "Landing angle": landed ? `${fixed(first.landing[2] / DEGREE, 1)} ± ${degrees(turn)}` : null,
    "Release speed": withUnit(first.speed, "m/s", 2),
    "Release spin": withUnit(first.spin, "rad/s", 2),
    "Pivots from": begins("pivot") == null ? null : ms(begins("pivot")),
    "Slides from": begins("slide") == null ? null : ms(begins("slide")),
  };
}
