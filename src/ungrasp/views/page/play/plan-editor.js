// The Plan view's controls for what is on the table.

import { button, card, el } from "../kit/dom.js";
import { group, menu, partOptions } from "./controls.js";
import { download, layouts } from "./layouts.js";
import { Lost } from "./link.js";
import { outliner } from "./outliner.js";

/** `edited` is called with the thing to select, once the table has changed. */
export function planEditor({ link, shelf, model, stage, notice, selected, edited }) {
  const complain = (error) => error instanceof Lost || notice.problem(error.message);
  const subject = () => model.layout.objects[model.layout.target ?? 0];
  const edit =
    (change) =>
    (...given) => {
      pen.stop();
      model.stop(true);
      model.plan = null;
      edited(change(...given));
    };
  const load = edit((layout) => model.load(layout));

  let piles = 0;
  const makePile = () =>
    link
      .ask("pile", { seed: piles++ })
      .then(({ objects }) => load({ objects, obstacles: [], target: 0 }), complain);
  const starts = layouts(shelf).map(([make, words]) => [() => load(make()), words]);
  const layout = menu("Start from", [...starts, [makePile, "A pile"]], (start) => start());
  const shape = menu(
    "Shape",
    partOptions(shelf, (part) => !part.tall),
    edit((kind) => {
      subject().kind = kind;
    }),
  );
  const pen = outliner(stage, notice, {
    onStart: () => model.stop(true),
    onDone: edit((outline, middle) => {
      shape.add([outline, "drawn"]);
      Object.assign(subject(), { kind: outline, pose: [...middle, 0] });
    }),
  });
  const addObstacle = (kind) =>
    edit(() => {
      const [x0, y0, x1, y1] = model.table.bounds;
      const shift = 0.03 * (model.layout.obstacles.length % 5);
      model.layout.obstacles.push({
        kind,
        pose: [(x0 + x1) / 2 + shift, (y0 + y1) / 2 - shift, 0],
      });
      return model.layout.obstacles.at(-1);
    });
  const remove = button(
    "Remove",
    edit(() => {
      model.layout.obstacles = model.layout.obstacles.filter((each) => each !== selected());
    }),
  );
  const goal = button(
    "Set a goal",
    edit(() => {
      const [x0, y0, x1, y1] = model.table.bounds;
      subject().goal = subject().goal ? null : [0.25 * x0 + 0.75 * x1, 0.3 * y0 + 0.7 * y1, 0];
    }),
  );
  const pile = button("Make a pile", () => {
    layout.value = makePile;
    makePile();
  });
  const save = button("Download as TOML", () =>
    link.ask("toml", model.layout).then(({ text }) => download("scene.toml", text), complain),
  );

  const buttons = (...each) => el("div.buttons", {}, ...each);
  const walls = shelf.obstacles.length - 2;
  return {
    pen,
    cards: [
      card("Scene", null, group(layout, buttons(pile), buttons(save))),
      card("Part", null, group(shape, buttons(pen.element), buttons(goal))),
      card(
        "Obstacles",
        null,
        group(
          buttons(
            button("Add a wall", addObstacle(walls)),
            button("Add a block", addObstacle(walls + 1)),
            remove,
          ),
        ),
      ),
    ],
    begin: () => layout.value(),
    update() {
      if (shape.value !== subject().kind) shape.value = subject().kind;
      remove.disabled = !model.layout.obstacles.includes(selected());
      goal.textContent = subject().goal ? "Clear the goal" : "Set a goal";
    },
  };
}
