// Work that takes a while, and the line that reports on it.

import { byId, fill, html } from "./dom.js";

export class Task {
  #controller = new AbortController();
  #message = html("p", { role: "status" });
  #bar = html("progress", { hidden: "", "aria-label": "Progress" });
  #details = html("ul");
  #element;

  constructor(statusId) {
    this.#element = fill(byId(statusId), this.#message, this.#bar, this.#details);
  }

  /** Runs `work(signal)` and reports its failure. A newer run aborts this one, so a slow answer never wins. */
  async run(work) {
    this.cancel();
    const { signal } = this.#controller;
    try {
      await work(signal);
    } catch (error) {
      const rows = error.body?.rows?.map(({ detail }) => detail);
      if (!signal.aborted) this.fail(error.message, rows);
    }
  }

  cancel() {
    this.#controller.abort();
    this.#controller = new AbortController();
    this.say("");
  }

  say(text, details = []) {
    if (this.#message.textContent !== text) this.#message.textContent = text; // a screen reader says each change
    fill(
      this.#details,
      details.map((detail) => html("li", {}, detail)),
    );
    this.#bar.hidden = true;
    this.#element.classList.remove("failed");
  }

  fail(text, details) {
    this.say(text, details);
    this.#element.classList.add("failed");
  }

  /** Without a fraction, the bar only shows that something is going on. */
  progress(text, fraction) {
    this.say(text);
    this.#bar.hidden = false;
    if (fraction === undefined) this.#bar.removeAttribute("value");
    else this.#bar.value = fraction;
  }

  /** An `onUpload` listener that says `afterwards` once the file is in. */
  uploading(file, afterwards) {
    const report = (sent) => (sent < 1 ? this.progress(`Uploading ${file.name}…`, sent) : this.progress(afterwards));
    report(0);
    return report;
  }
}
