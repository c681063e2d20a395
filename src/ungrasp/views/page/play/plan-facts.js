// The Plan view's readouts.

import { card, el, readouts } from "../kit/dom.js";
import { degrees, mm, ms, sentence, withUnit } from "../kit/format.js";

export function planFacts() {
  const planned = readouts(["Strokes", "Lifts", "Robot time", "Planned in"]);
  const ran = readouts(["Result", "Strokes so far", "Elapsed", "Error"]);
  const why = el("p.words");
  function show({ plan, run, seconds, freeing }) {
    const outcome = run?.outcome;
    const success = freeing ? "graspable" : "reached";
    planned.show(
      plan
        ? {
            Strokes: `${plan.strokes.length}`,
            Lifts: `${plan.strokes.filter(({ lift }) => lift).length}`,
            "Robot time": withUnit(plan.robot_time, "s", 1),
            "Planned in": ms(seconds, 0),
          }
        : {},
    );
    ran.show(
      run
        ? {
            Result: outcome ? (outcome.reached ? success : `not ${success}`) : "under way",
            "Strokes so far": `${run.timeline.strokes.length}`,
            Elapsed: withUnit(outcome?.robot_time ?? run.time, "s", 1),
            Error:
              outcome && !freeing ? `${mm(outcome.error[0])}, ${degrees(outcome.error[1])}` : null,
          }
        : {},
    );
    why.textContent = outcome ? `${sentence(outcome.reason)}.` : "";
  }
  return {
    cards: [
      card("The plan", null, planned.element),
      card("The run", "simulated", ran.element, why),
    ],
    show,
  };
}
