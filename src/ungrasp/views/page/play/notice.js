// The line over a picture that says what is wrong, what is awaited, or what to do.

import { el } from "../kit/dom.js";
import { sentence } from "../kit/format.js";

const COMPILING = " If this is its first use, compiling can take a minute, once.";

export class Notice {
  element = el("p.notice", { role: "status" });
  #waits = new Map();
  #problem = "";
  #hint = "";

  problem(words = "") {
    this.#problem = words && sentence(words);
    this.#show();
  }

  hint(words = "") {
    this.#hint = words;
    this.#show();
  }

  /** A hint that goes by itself. */
  flash(words) {
    this.hint(words);
    setTimeout(() => this.#hint === words && this.hint(), 3000);
  }

  /** Returns the function that ends the wait. A short wait shows nothing. */
  wait(what) {
    const key = Symbol(what);
    const say = (words) => {
      if (!this.#waits.has(key)) this.#problem = ""; // it was about an older question
      this.#waits.set(key, words);
      this.#show();
    };
    const words = `Waiting for ${what}.`;
    const timers = [setTimeout(say, 500, words), setTimeout(say, 3000, words + COMPILING)];
    return () => {
      timers.forEach(clearTimeout);
      if (this.#waits.delete(key)) this.#show();
    };
  }

  #show() {
    const words = this.#problem || this.#hint || [...this.#waits.values()].at(-1) || "";
    if (this.element.textContent !== words) this.element.textContent = words;
    this.element.classList.toggle("bad", Boolean(this.#problem));
  }
}
