// The style sheet's colours, for canvases, in light and in dark.

import { el, icon } from "./dom.js";

const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");
const known = new Map();
const listeners = [];

export const onTheme = (listener) => listeners.push(listener);

export function colour(name) {
  if (!known.has(name)) {
    const probe = document.body.appendChild(el("span"));
    probe.style.color = `var(--${name})`;
    known.set(name, getComputedStyle(probe).color);
    probe.remove();
  }
  return known.get(name);
}

function changed() {
  known.clear();
  for (const listener of listeners) listener();
}
system.addEventListener("change", changed);

export function themeButton() {
  const onclick = () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : system.matches;
    root.dataset.theme = dark ? "light" : "dark";
    changed();
  };
  const words = "Switch between light and dark";
  return el("button.theme", { "aria-label": words, title: words, onclick }, icon("theme"));
}
