// The playground's frame: the tabs, and the connection that they share.

import { el } from "../kit/dom.js";
import { themeButton } from "../kit/theme.js";
import { Link, Lost } from "./link.js";
import { planView } from "./plan.js";
import { pushView } from "./push.js";
import { throwView } from "./throw.js";
import { tipView } from "./tip.js";

const VIEWS = { Push: pushView, Plan: planView, Tip: tipView, Throw: throwView };
const names = Object.keys(VIEWS);
const [main, connection] = ["main", ".connection"].map((each) => document.querySelector(each));
const built = new Map();
let shelf, current;

const tabs = names.map((name, index) => {
  const choose = (chosen) => (location.hash = chosen.toLowerCase());
  const onkeydown = ({ key }) => {
    const step = { ArrowRight: 1, ArrowLeft: names.length - 1 }[key];
    if (!step) return;
    tabs[(index + step) % names.length].focus();
    choose(names[(index + step) % names.length]);
  };
  return el(
    "button",
    { role: "tab", id: `tab-${name}`, onclick: () => choose(name), onkeydown },
    name,
  );
});

function show() {
  const name = names.find((each) => `#${each.toLowerCase()}` === location.hash) ?? names[0];
  for (const tab of tabs) {
    tab.setAttribute("aria-selected", tab.textContent === name);
    tab.tabIndex = tab.textContent === name ? 0 : -1;
  }
  if (!shelf) return;
  current?.pause();
  if (!built.has(name)) built.set(name, VIEWS[name](link, shelf));
  current = built.get(name);
  main.setAttribute("aria-labelledby", `tab-${name}`);
  const [controls, facts] = ["controls", "facts"].map((side) =>
    el(`div.${side}`, {}, ...current[side]),
  );
  main.replaceChildren(
    el("p.lede", {}, current.lede),
    el("div.view", {}, current.figure, controls, facts),
  );
  current.refresh();
}

const link = new Link({
  async onOpen() {
    try {
      const fresh = await link.ask("shelf");
      // A server that was started again may hold another scene.
      if (JSON.stringify(fresh) !== JSON.stringify(shelf)) built.clear();
      shelf = fresh;
    } catch (error) {
      if (error instanceof Lost) return;
      throw error;
    }
    connection.hidden = true;
    show();
  },
  onClose() {
    connection.textContent =
      "The connection to ungrasp is lost. Trying again: is `ungrasp play` still running?";
    connection.hidden = false;
    current?.pause();
  },
});

document.querySelector("nav").append(...tabs);
document.querySelector(".bar").append(themeButton());
addEventListener("hashchange", show);
show();
