// The socket to the library. It reconnects by itself.

const RETRY_MS = 1000;

export class Lost extends Error {}

export class Link {
  #waiting = new Map();
  #count = 0;

  constructor({ onOpen, onClose }) {
    const connect = () => {
      this.socket = new WebSocket(`ws://${location.host}/socket`);
      this.socket.onopen = onOpen;
      this.socket.onmessage = ({ data }) => {
        const { id, answer, error } = JSON.parse(data);
        const { resolve, reject } = this.#waiting.get(id);
        this.#waiting.delete(id);
        if (error == null) resolve(answer);
        else reject(new Error(error));
      };
      this.socket.onclose = () => {
        for (const { reject } of this.#waiting.values()) reject(new Lost());
        this.#waiting.clear();
        onClose();
        setTimeout(connect, RETRY_MS);
      };
    };
    connect();
  }

  ask(ask, keys = {}) {
    return new Promise((resolve, reject) => {
      if (this.socket.readyState !== WebSocket.OPEN) return reject(new Lost());
      this.#waiting.set(++this.#count, { resolve, reject });
      this.socket.send(JSON.stringify({ id: this.#count, ask, with: keys }));
    });
  }
}

/** One kind of question. Only one is ever in flight, so answers cannot overtake each other,
 * and of those that come up meanwhile only the newest is asked. */
export class Channel {
  #next = null;
  #era = 0;
  busy = false;

  /** `waiting` is what the notice says if an answer is slow. */
  constructor(link, ask, notice, waiting) {
    Object.assign(this, { link, ask, notice, waiting });
  }

  /** Whether a newer question is waiting its turn. */
  get behind() {
    return this.#next !== null;
  }

  /** `keys` is called when the question's turn comes. `since` is when the user's input began. */
  send(keys, onAnswer, { onError, since = performance.now() } = {}) {
    this.#next = { keys, onAnswer, onError, since };
    if (!this.busy) this.#work();
  }

  /** Drop the answer in flight, and any question that waits. */
  forget() {
    this.#era += 1;
    this.#next = null;
  }

  async #work() {
    this.busy = true;
    while (this.#next) {
      const [{ keys, onAnswer, onError, since }, era] = [this.#next, this.#era];
      this.#next = null;
      const waited = this.notice.wait(this.waiting);
      const [answer, error] = await this.link.ask(this.ask, keys()).then(
        (a) => [a],
        (e) => [null, e],
      );
      waited();
      if (era !== this.#era) continue;
      if (!this.behind) this.notice.problem(error instanceof Lost ? "" : error?.message);
      try {
        if (error) onError?.(error);
        else onAnswer(answer);
      } catch (fault) {
        reportError(fault);
      }
      performance.clearMeasures(this.ask);
      if (!error) performance.measure(this.ask, { start: since });
    }
    this.busy = false;
  }
}
