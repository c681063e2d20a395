// What is on the Plan view's table, its plan, and any run on it.

import { wrap } from "../kit/geometry.js";
import { lookOf } from "./layouts.js";
import { Channel } from "./link.js";
import { Run } from "./run.js";

export class PlanModel {
  layout = null;
  /** The newest plan, whether the table has changed since it was asked for, and its cost. */
  plan = null;
  stale = false;
  seconds = 0;
  run = null;
  #runs = 0;

  constructor(link, shelf, notice, onChange) {
    Object.assign(this, { shelf, notice, onChange });
    this.planner = new Channel(link, "plan", notice, "the planner");
    this.runner = new Channel(link, "run", notice, "the controller");
  }

  /** What `drawTable` and its fellows take. */
  get table() {
    const { shelf, layout } = this;
    return {
      bounds: shelf.bounds[layout.own ? "own" : "ours"],
      objects: layout.objects.map((each) => ({ ...lookOf(shelf.parts, each), goal: each.goal })),
      obstacles: layout.obstacles.map((each) => ({
        ...lookOf(shelf.obstacles, each),
        pose: each.pose,
      })),
    };
  }

  get poses() {
    return this.run?.now.poses ?? this.layout.objects.map(({ pose }) => pose);
  }

  /** With no goal on the table, the task is to free one object. */
  get freeing() {
    return !this.layout.objects.some(({ goal }) => goal);
  }

  load(layout) {
    this.stop();
    this.planner.forget();
    [this.layout, this.plan] = [layout, null];
  }

  /** End any run. A lone object may `stay` where the run has left it. */
  stop(stay) {
    if (this.run && stay && this.layout.objects.length === 1) {
      const [x, y, theta] = this.poses[0];
      this.layout.objects[0].pose = [x, y, wrap(theta)];
    }
    this.runner.forget();
    this.run = null;
  }

  replan(since) {
    let began;
    const keys = () => {
      began = performance.now();
      return this.layout;
    };
    const take = (plan) => {
      Object.assign(this, {
        plan,
        stale: this.planner.behind,
        seconds: (performance.now() - began) / 1000,
      });
      this.onChange();
    };
    this.stale = true;
    this.planner.send(keys, ({ plan }) => take(plan), { since, onError: () => take(null) });
    this.onChange();
  }

  /** Each run draws another true part from what the scene leaves unknown. */
  start() {
    if (this.freeing) this.layout.target ??= 0;
    const first = {
      layout: structuredClone(this.layout),
      task: this.freeing ? "free" : "push",
      seed: this.#runs++,
    };
    this.run = new Run(this.runner, first, {
      onChange: this.onChange,
      onRefusal: (words) => this.notice.flash(words),
      onError: () => {
        this.stop();
        this.onChange();
      },
    });
  }
}
