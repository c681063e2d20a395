// A canvas with a camera. Points are in the world, with y up; widths and offsets are in pixels.
// A look is { fill, stroke, tint, alpha, width, dash }, where `tint` is the fill's own opacity.

import { el } from "./dom.js";
import { add, bearing, heading, place } from "./geometry.js";
import { colour, onTheme } from "./theme.js";

const FONT = getComputedStyle(document.documentElement).fontFamily;
const SOLID = [];

export class Stage {
  handles = [];
  width = 0;
  height = 0;

  constructor(label, draw) {
    this.canvas = el("canvas", { role: "img", "aria-label": label });
    this.element = el("div.stage", {}, this.canvas);
    this.pen = this.canvas.getContext("2d");
    this.draw = draw;
    this.frame([0, 0, 1, 1]);
    new ResizeObserver(([{ contentRect }]) => {
      [this.width, this.height] = [contentRect.width, contentRect.height];
      this.render();
    }).observe(this.element);
    onTheme(() => this.render());
  }

  render() {
    if (!this.width || !this.height) return;
    const { canvas, pen } = this;
    const [across, down] = [this.width, this.height].map((n) => Math.round(n * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) {
      [canvas.width, canvas.height] = [across, down];
    }
    pen.setTransform(across / this.width, 0, 0, down / this.height, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    pen.lineJoin = pen.lineCap = "round";
    this.draw(this);
    for (const handle of this.handles) handle.place();
  }

  /** Fit a box inside margins of [left, top, right, bottom] pixels. */
  frame([x0, y0, x1, y1], [left, top, right, bottom] = [16, 16, 16, 16], stretch = false) {
    const [across, down] = [this.width - left - right, this.height - top - bottom];
    const scales = [Math.max(across, 1) / (x1 - x0), Math.max(down, 1) / (y1 - y0)];
    this.scale = Math.min(...scales);
    const [sx, sy] = stretch ? scales : [this.scale, this.scale];
    const [ox, oy] = [left + (across - sx * (x0 + x1)) / 2, top + (down + sy * (y0 + y1)) / 2];
    this.toScreen = (point) => [ox + sx * point[0], oy - sy * point[1]];
    this.toWorld = ([x, y]) => [(x - ox) / sx, (oy - y) / sy];
  }

  /** The box of the world that the canvas shows. */
  get seen() {
    return [...this.toWorld([0, this.height]), ...this.toWorld([this.width, 0])];
  }

  pointer(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    return this.toWorld([event.clientX - left, event.clientY - top]);
  }

  paint({ fill, stroke, tint = 1, alpha = 1, width = 1.25, dash = SOLID }) {
    const { pen } = this;
    if (fill) {
      pen.fillStyle = colour(fill);
      pen.globalAlpha = tint * alpha;
      pen.fill("evenodd");
    }
    if (stroke) {
      pen.strokeStyle = colour(stroke);
      pen.globalAlpha = alpha;
      pen.lineWidth = width;
      pen.setLineDash(dash);
      pen.stroke();
    }
  }

  shape(rings, pose, look) {
    this.pen.beginPath();
    for (const ring of rings) {
      this.#trace(pose ? ring.map((point) => place(pose, point)) : ring);
      this.pen.closePath();
    }
    this.paint(look);
  }

  line(points, look) {
    this.lines([points], look);
  }

  lines(every, look) {
    this.pen.beginPath();
    for (const points of every) this.#trace(points);
    this.paint(look);
  }

  dot(point, radius, look) {
    this.pen.beginPath();
    this.pen.arc(...this.toScreen(point), radius, 0, 2 * Math.PI);
    this.paint(look);
  }

  /** A line with a head on its last point. */
  arrow(points, { stroke, width = 2, alpha = 1 }) {
    const [before, tip] = points.slice(-2);
    const way = bearing(add(tip, before, -1));
    const size = (4 + 2.6 * width) / this.scale;
    const neck = add(tip, heading(way), -0.8 * size);
    const shaft = points.length > 2 ? points.slice(0, -1) : [before, neck];
    this.line(shaft, { stroke, width, alpha });
    const barbs = [-0.42, 0.42].map((lean) => add(tip, heading(way + lean), -size));
    this.shape([[tip, ...barbs]], null, { fill: stroke, alpha });
  }

  /** Words, kept on the canvas and set off from what is under them. */
  text(words, point, { fill = "soft", dx = 0, dy = 0, align = 0.5, size = 12, weight = 400 } = {}) {
    const { pen } = this;
    const [x, y] = add(this.toScreen(point), [dx, dy]);
    Object.assign(pen, { font: `${weight} ${size}px ${FONT}`, textBaseline: "middle" });
    const wide = pen.measureText(words).width;
    const left = Math.max(4, Math.min(x - align * wide, this.width - wide - 4));
    Object.assign(pen, { strokeStyle: colour("card"), lineWidth: 3, globalAlpha: 0.6 });
    pen.setLineDash([]);
    pen.strokeText(words, left, y);
    Object.assign(pen, { fillStyle: colour(fill), globalAlpha: 1 });
    pen.fillText(words, left, y);
  }

  #trace(points) {
    const { pen, toScreen } = this;
    for (let index = 0; index < points.length; index += 1) {
      const at = toScreen(points[index]);
      if (index) pen.lineTo(at[0], at[1]);
      else pen.moveTo(at[0], at[1]);
    }
  }
}
