// The Plan view: a plan that follows the goal, and a run that can be nudged.

import { scaleBar } from "../draw/marks.js";
import { TABLE_KEYS, drawGhosts, drawGoals, drawGrasp, drawObjects } from "../draw/table.js";
import { drawStrokes, drawTable, drawTool } from "../draw/table.js";
import { button, el, legend } from "../kit/dom.js";
import { playButton, ticker } from "../kit/player.js";
import { Stage } from "../kit/stage.js";
import { menu } from "./controls.js";
import { clearHandles, grabByBody } from "./handles.js";
import { Notice } from "./notice.js";
import { planEditor } from "./plan-editor.js";
import { planFacts } from "./plan-facts.js";
import { addThing } from "./plan-handles.js";
import { PlanModel } from "./plan-model.js";

const SPEEDS = [
  [4, "4× speed"],
  [1, "Real time"],
  [16, "16× speed"],
];

export function planView(link, shelf) {
  const notice = new Notice();
  const facts = planFacts();
  const model = new PlanModel(link, shelf, notice, changed);
  let [selected, stalks] = [null, []];

  const stage = new Stage("The table from above", () => {
    const { table, run, plan, layout } = model;
    stage.frame(table.bounds, [14, 14, 14, 28]);
    drawTable(stage, table);
    scaleBar(stage);
    drawGoals(stage, table.objects);
    if (editor.pen.drawing) return editor.pen.draw();
    const now = run?.now;
    const strokes = now?.done ?? plan?.strokes ?? [];
    drawGhosts(stage, table.objects, strokes);
    const chosen = (index) =>
      model.freeing ? index === (layout.target ?? 0) : layout.objects[index].goal;
    drawObjects(stage, table.objects, model.poses, chosen);
    drawStrokes(stage, strokes, !run && model.stale ? 0.6 : 1);
    if (run?.outcome?.grasp) drawGrasp(stage, run.outcome.grasp);
    else if (run) drawTool(stage, run.tool, now);
    for (const stalk of stalks) stalk();
  });
  const editor = planEditor({
    link,
    shelf,
    model,
    stage,
    notice,
    selected: () => selected,
    edited,
  });
  grabByBody(stage);

  function edited(thing) {
    const { layout, table } = model;
    selected = thing ?? layout.objects.find(({ goal }) => goal)?.goal ?? null;
    clearHandles(stage);
    const several = (things, index) => (things.length > 1 ? ` ${index + 1}` : "");
    stalks = [
      ...layout.obstacles.map((each, index) =>
        movable(`Obstacle ${index + 1}`, table.obstacles[index], "ink", each, () => each.pose),
      ),
      ...layout.objects.flatMap(({ goal }, index) =>
        !goal
          ? []
          : movable(
              `The goal${several(layout.objects, index)}`,
              table.objects[index],
              "ink",
              goal,
              () => goal,
            ),
      ),
      ...layout.objects.map((each, index) =>
        movable(
          `The part${several(layout.objects, index)}`,
          table.objects[index],
          "blue",
          each,
          () => model.poses[index],
          index,
        ),
      ),
    ];
    model.replan();
  }

  /** A goal is its own pose. During a run, moving an object nudges it. */
  function movable(label, look, colour, thing, pose, index) {
    const nudging = () => index != null && model.run && !model.run.outcome;
    return addThing(stage, {
      label,
      look,
      colour,
      pose,
      chosen: () => selected === thing,
      start(passing) {
        selected = thing;
        if (nudging()) model.run.held = true;
        else if (!passing && index != null && model.layout.objects.length > 1) {
          if (index !== model.layout.target) model.stop();
          model.layout.target = index;
        }
        changed();
      },
      end: () => model.run && (model.run.held = false),
      put(next, since) {
        if (nudging()) {
          model.run.nudge(index, next);
          return changed();
        }
        model.stop(true);
        if (thing.pose) thing.pose = next;
        else thing.splice(0, 3, ...next);
        model.replan(since);
      },
    });
  }

  function changed() {
    const { run } = model;
    if (!run || run.outcome) clock.run(false);
    playing.show(clock.running, run && !run.outcome ? "Resume" : model.freeing ? "Free it" : "Run");
    hint.textContent =
      run && !run.outcome
        ? "Drag the part to nudge it."
        : model.freeing
          ? "Click the object to free."
          : "Drag the goal, the part or an obstacle.";
    facts.show(model);
    editor.update();
    stage.render();
  }

  const clock = ticker((elapsed) => {
    model.run.advance(elapsed * speed.value);
    changed();
  });
  const playing = playButton(() => {
    editor.pen.stop();
    if (!model.run || model.run.outcome) model.start();
    clock.run(!clock.running);
    changed();
  });
  const reset = button("Reset", () => {
    model.stop();
    model.replan();
  });
  const speed = menu("Speed", [...SPEEDS], () => {});
  speed.select.setAttribute("aria-label", "Speed");
  const hint = el("span.hint");
  const transport = el("div.transport", {}, playing.element, reset, speed.select, hint);
  return {
    lede: "The strokes that take a part to its goal, and a closed-loop run on a simulated robot.",
    figure: el(
      "section.card.figure",
      {},
      notice.element,
      stage.element,
      legend(TABLE_KEYS),
      transport,
    ),
    controls: editor.cards,
    facts: facts.cards,
    refresh: () => (model.layout ? model.run || model.replan() : editor.begin()),
    pause() {
      clock.run(false);
      if (link.socket.readyState !== WebSocket.OPEN) model.stop();
      changed();
    },
  };
}
