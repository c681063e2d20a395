// Lays out the report that the page holds.

import { drawChart } from "../draw/chart.js";
import { sideFacts, sideFigure } from "../draw/side.js";
import { throwFacts, throwFigure } from "../draw/throw.js";
import { card, el, legend, readouts } from "../kit/dom.js";
import { Stage } from "../kit/stage.js";
import { themeButton } from "../kit/theme.js";
import { pushesFigure } from "./pushes.js";
import { replayFigure } from "./replay.js";

/** Each gives its element, and may add facts and smaller pictures beside it. */
const FIGURES = {
  replay: replayFigure,
  pushes: pushesFigure,
  side(sketch) {
    const { element, player, show } = sideFigure();
    show(sketch);
    player.element.hidden = !sketch.frames.length;
    return { element, facts: sideFacts(sketch) };
  },
  throw(sketch) {
    const { element, grip, spread, show } = throwFigure();
    show(sketch);
    const beside = [
      card("In the hand", null, grip.element),
      card("Landing spread", null, spread.element),
    ];
    return { element, facts: throwFacts(sketch), beside };
  },
};

function factsCard(facts) {
  const names = Object.keys(facts).filter((name) => facts[name] != null);
  const list = readouts(names);
  list.show(facts);
  return names.length ? card("In figures", null, list.element) : null;
}

function chartCard(chart) {
  const stage = new Stage(chart.title, () => drawChart(stage, chart));
  const keys = chart.series.map(({ name, colour, dashed }) => [
    name,
    colour,
    dashed ? "dashed" : "line",
  ]);
  return card(chart.title, null, stage.element, keys.length > 1 ? legend(keys) : null);
}

function tableCard({ title, note, head, rows }) {
  const row = (tag, cells) => el("tr", {}, ...cells.map((cell) => el(tag, {}, cell)));
  const body = el("tbody", {}, ...rows.map((cells) => row("td", cells)));
  return card(
    title,
    note,
    el("div.scroll", {}, el("table", {}, el("thead", {}, row("th", head)), body)),
  );
}

const report = JSON.parse(document.getElementById("report").textContent);
const figures = report.figures.map((sketch) => {
  const figure = FIGURES[sketch.kind](sketch);
  if (sketch.title) figure.element.prepend(el("h2", {}, sketch.title));
  return figure;
});
const notes = report.notes.map((note) => el("p.words", {}, note));
const beside = el(
  "div",
  {},
  factsCard({ ...figures[0]?.facts, ...report.facts }),
  ...(figures[0]?.beside ?? []),
  notes.length ? card("Notes", null, ...notes) : null,
);
const pictures = figures.length ? el("div", {}, ...figures.map(({ element }) => element)) : null;
document
  .querySelector("main")
  .append(
    el("div.lead", {}, pictures, beside.children.length ? beside : null),
    ...(report.charts.length ? [el("div.charts", {}, ...report.charts.map(chartCard))] : []),
    ...report.tables.map(tableCard),
  );
document.querySelector(".bar").append(themeButton());
