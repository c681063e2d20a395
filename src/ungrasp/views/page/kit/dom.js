// Building elements. Text only ever enters the page as text, never as markup.

export function el(spec, attributes = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.filter((child) => child != null));
  return element;
}

const ICONS = {
  play: "M3 1.5v13L14 8z",
  pause: "M3 2h3.5v12H3zM9.5 2H13v12H9.5z",
  theme: "M8 0a8 8 0 1 0 0 16A8 8 0 0 0 8 0zm0 1.5a6.5 6.5 0 0 1 0 13z",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  path.setAttribute("fill-rule", "evenodd");
  svg.append(path);
  return svg;
}

export const button = (words, onclick) => el("button", { type: "button", onclick }, words);

export function card(title, note, ...children) {
  return el("section.card", {}, el("h2", {}, title, note && el("small", {}, note)), ...children);
}

/** A list of named figures. `show` takes their texts by name, and blanks the rest. */
export function readouts(names) {
  const values = new Map(names.map((name) => [name, el("dd", { "data-readout": name }, "–")]));
  const rows = names.map((name) => el("div", {}, el("dt", {}, name), values.get(name)));
  return {
    element: el("dl.readouts", {}, ...rows),
    show(texts) {
      for (const [name, value] of values) {
        const text = texts[name] ?? "–";
        if (value.textContent !== text) value.textContent = text;
      }
    },
  };
}

/** Entries are [words, colour, style, layer]. One that names a layer switches it in `layers`. */
export function legend(entries, layers, onChange) {
  const items = entries.map(([words, colour, style = "line", layer]) => {
    const key = el(`span.key.${style}`);
    key.style.setProperty("--key", `var(--${colour})`);
    if (!layer) return el("span", {}, key, words);
    layers[layer] = true;
    const onchange = (event) => {
      layers[layer] = event.target.checked;
      onChange();
    };
    return el("label", {}, el("input", { type: "checkbox", checked: "", onchange }), key, words);
  });
  return el("div.legend", {}, ...items);
}
