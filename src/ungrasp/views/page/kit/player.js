// Play, pause and a scrubber, over a time that runs from zero to `end`.

import { el, icon } from "./dom.js";

export function playButton(onclick) {
  const element = el("button.primary", { type: "button", onclick });
  const show = (playing, words = "Play") =>
    element.replaceChildren(icon(playing ? "pause" : "play"), playing ? "Pause" : words);
  show(false);
  return { element, show };
}

/** Calls `step` with the seconds since the last frame, on every frame until it is stopped. */
export function ticker(step) {
  let [request, then] = [0, 0];
  const tick = (now) => {
    request = requestAnimationFrame(tick);
    const elapsed = Math.min(Math.max(now - then, 0) / 1000, 0.1);
    then = now;
    step(elapsed);
  };
  return {
    get running() {
      return request !== 0;
    },
    run(wanted) {
      cancelAnimationFrame(request);
      [request, then] = [wanted ? requestAnimationFrame(tick) : 0, performance.now()];
    },
  };
}

export class Player {
  time = 0;
  end = 0;

  /** `onTime` draws, and returns the words for that time. */
  constructor(onTime) {
    this.onTime = onTime;
    this.ticker = ticker((elapsed) => {
      this.seek(this.time + elapsed * this.rate);
      if (this.time >= this.end) this.play(false);
    });
    this.button = playButton(() => this.play(!this.ticker.running));
    const oninput = () => {
      this.play(false);
      this.seek((this.scrubber.value / 1000) * this.end);
    };
    this.scrubber = el("input", { type: "range", max: 1000, "aria-label": "Time", oninput });
    this.words = el("output", { "aria-live": "off" });
    this.element = el("div.transport", {}, this.button.element, this.scrubber, this.words);
  }

  /** `rate` is how much of the time passes in a second. */
  load(end, rate, time = this.time) {
    Object.assign(this, { end, rate });
    this.scrubber.disabled = this.button.element.disabled = !end;
    this.seek(time);
  }

  seek(time) {
    this.time = Math.min(time, this.end);
    this.scrubber.value = this.end && (1000 * this.time) / this.end;
    this.words.value = this.onTime(this.time);
    this.scrubber.setAttribute("aria-valuetext", this.words.value);
  }

  play(playing) {
    if (playing && this.time >= this.end) this.time = 0;
    this.ticker.run(playing);
    this.button.show(playing);
  }
}
