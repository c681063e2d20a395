// The Throw view: a bar, a grasp and a bin.

import { throwFacts, throwFigure } from "../draw/throw.js";
import { card, readouts } from "../kit/dom.js";
import { group, menu, slider, toggle } from "./controls.js";
import { addHandle } from "./handles.js";
import { Channel } from "./link.js";
import { Notice } from "./notice.js";

const ROOM = [-0.64, -0.28, 1.56, 1.05];
const FACTS = [
  "Hits",
  "Lands at",
  "Landing angle",
  "Release speed",
  "Release spin",
  "Pivots from",
  "Slides from",
];

export function throwView(link) {
  const [notice, facts] = [new Notice(), readouts(FACTS)];
  const channel = new Channel(link, "throw", notice, "the release model");
  const bin = () => ({ x: x.value, z: z.value, half_width: width.value / 2 });
  const figure = throwFigure(() => ({ box: ROOM, bin: bin(), pads: [-offset.value, 0] }));
  let shown = false;

  function ask(since) {
    const keys = () => ({
      ...bin(),
      motion: motion.value,
      offset: offset.value,
      jitter: jitter.value,
      compare: compare.box.checked,
    });
    const show = (sketch) => {
      shown = true;
      figure.show(sketch);
      facts.show(throwFacts(sketch));
      const { landing } = sketch.models[0];
      const reaches = landing && Math.abs(landing[0] - sketch.bin.x) <= sketch.bin.half_width;
      notice.hint(reaches ? "" : "No pace of this swing reaches the bin. Try the planned throw.");
    };
    channel.send(keys, show, { since, onError: () => facts.show({}) });
    for (const stage of [figure.flight, figure.grip]) stage.render();
  }

  const offset = slider("Grasp offset", { unit: "mm", min: -120, max: 120, value: 60 }, ask);
  const jitter = slider(
    "Jitter in opening",
    { unit: "ms", min: 0, max: 20, step: 0.5, value: 3 },
    ask,
  );
  const x = slider("Distance", { unit: "mm", min: 300, max: 1500, step: 5, value: 900 }, ask);
  const z = slider("Height", { unit: "mm", min: -200, max: 800, step: 5, value: 0 }, ask);
  const width = slider("Width", { unit: "mm", min: 20, max: 400, step: 5, value: 80 }, ask);
  const motions = [
    ["swing", "A plain underarm swing"],
    ["aimed", "The planned throw"],
  ];
  const motion = menu("Motion", motions, () => ask());
  const compare = toggle("Overlay the models", () => ask());

  addHandle(figure.flight, {
    label: "The bin",
    at: () => shown && [x.value, z.value - 0.07],
    move(point, since) {
      [x.value, z.value] = [point[0], point[1] + 0.07];
      ask(since);
    },
  });
  addHandle(figure.grip, {
    label: "The grasp point",
    style: "ring",
    at: () => shown && [-offset.value, 0],
    move(point, since) {
      offset.value = -point[0];
      ask(since);
    },
  });
  figure.element.prepend(notice.element);
  const landings = card("Landing spread", "shaded: the bin", figure.spread.element);
  landings.classList.add("grows");
  return {
    lede: "A bar leaves an opening gripper: it sticks, pivots, slides and flies. The release plays in slow motion.",
    figure: figure.element,
    controls: [
      card("Hand", null, group(motion, offset, jitter, compare)),
      card("Bin", null, group(x, z, width)),
    ],
    facts: [
      card("In the hand", "drag the grasp", figure.grip.element),
      card("This throw", "simulated", facts.element),
      landings,
    ],
    refresh: ask,
    pause: () => figure.player.play(false),
  };
}
