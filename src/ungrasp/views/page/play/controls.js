// Sliders, menus and switches. Their values are SI, whatever unit they show.

import { el } from "../kit/dom.js";
import { DEGREE, fixed } from "../kit/format.js";
import { clamp } from "../kit/geometry.js";

const UNITS = { mm: 0.001, ms: 0.001, "°": DEGREE };
let count = 0;

/** A slider with a box to type in. `min`, `max`, `step` and `value` are in `unit`. */
export function slider(label, { unit = "", min, max, step = 1, value }, onInput) {
  const [id, scale] = [`control-${++count}`, UNITS[unit] ?? 1];
  const digits = Math.max(0, -Math.floor(Math.log10(step)));
  const range = el("input", { type: "range", id, step });
  const named = {
    "aria-label": unit ? `Value in ${unit}` : "Value",
    "aria-describedby": `${id}-name`,
  };
  const box = el("input", { type: "number", step: "any", ...named });
  const problem = el("span.problem", { role: "alert" });
  const control = {
    element: el(
      "div.field",
      {},
      el("label", { for: id, id: `${id}-name` }, label),
      box,
      el("span.unit", {}, unit),
      range,
      problem,
    ),
    get value() {
      return value * scale;
    },
    set value(si) {
      show(clamp(si / scale, min, max));
    },
    limit(low, high) {
      [min, max] = [
        Math.ceil(low / scale / step - 1e-6),
        Math.floor(high / scale / step + 1e-6),
      ].map((steps) => Number((steps * step).toFixed(digits)));
      Object.assign(range, { min, max });
      show(clamp(value, min, max));
    },
  };
  function show(shown) {
    range.value = value = shown;
    range.setAttribute("aria-valuetext", `${fixed(value, digits)} ${unit}`.trim());
    box.value = fixed(value, digits).replace("−", "-");
    complain("");
  }
  function complain(words) {
    if (problem.textContent === words) return;
    problem.textContent = words;
    box.setAttribute("aria-invalid", Boolean(words));
  }
  range.oninput = () => {
    const since = performance.now();
    show(range.valueAsNumber);
    onInput(since);
  };
  box.onchange = () => {
    if (!(box.valueAsNumber >= min && box.valueAsNumber <= max)) {
      return complain(
        `Give a number from ${fixed(min, digits)} to ${fixed(max, digits)} ${unit}`.trim() + ".",
      );
    }
    show(box.valueAsNumber);
    onInput(performance.now());
  };
  control.limit(min * scale, max * scale);
  return control;
}

/** Options are [value, words]. */
export function menu(label, options, onChange) {
  const id = `control-${++count}`;
  const select = el("select", { id, onchange: () => onChange(control.value) });
  const other = select.appendChild(el("option", { hidden: "", disabled: "" }, "custom"));
  const control = {
    select,
    element: el("div.field", {}, el("label", { for: id }, label), select),
    get value() {
      return options[select.selectedIndex]?.[0];
    },
    set value(wanted) {
      const index = options.findIndex(([value]) => value === wanted);
      select.selectedIndex = index < 0 ? options.length : index;
    },
    add([value, words]) {
      options.push([value, words]);
      other.before(el("option", {}, words));
    },
  };
  options.splice(0).forEach(control.add);
  select.selectedIndex = 0;
  return control;
}

export function toggle(label, onChange) {
  const box = el("input", { type: "checkbox", onchange: () => onChange(box.checked) });
  return { box, element: el("label.check", {}, box, label) };
}

export const group = (...controls) =>
  el("div.inside", {}, ...controls.map((each) => each.element ?? each));

/** The shelf's parts that pass `wanted`, as a menu's options. */
export const partOptions = (shelf, wanted) =>
  shelf.parts.flatMap((part, kind) =>
    wanted(part) ? [[kind, part.name + (part.own ? " (yours)" : "")]] : [],
  );
