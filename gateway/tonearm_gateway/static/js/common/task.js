// Work that takes a while, and the line that reports on it.

import { fill, html } from "./dom.js";

export class Task {
  #controller = new AbortController();
  #message = html("p", { role: "status" });
  #bar = html("progress", { hidden: true, "aria-label": "Progress" });
  #details = html("ul");
  #element;
  #unseen = false;

  constructor(element) {
    this.#element = fill(element, this.#message, this.#bar, this.#details);
  }

  /** Runs `work(signal)` and reports its failure. A newer run aborts this one, so a slow answer never wins. */
  async run(work) {
    this.cancel();
    const { signal } = this.#controller;
    this.#unseen = true;
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) this.fail(error.message);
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
    if (text && this.#unseen) this.reveal();
  }

  /** Words that are not worth a scroll. */
  note(text) {
    this.#unseen = false;
    this.say(text);
  }

  fail(text, details) {
    this.say(text, details);
    this.#element.classList.add("failed");
    this.reveal();
  }

  /** Without a fraction, the bar only shows that something is going on. */
  progress(text, fraction, details) {
    this.say(text, details);
    this.#bar.hidden = false;
    if (fraction === undefined) this.#bar.removeAttribute("value");
    else this.#bar.value = fraction;
  }

  /** Scrolls to the line. A run does so for its first words and its failure, and else leaves the reader be. */
  reveal() {
    this.#unseen = false;
    this.#message.scrollIntoView({ block: "nearest" });
  }

  /** An `onUpload` listener that says `afterwards` once the file is in. */
  uploading(file, afterwards) {
    const report = (sent) => (sent < 1 ? this.progress(`Uploading ${file.name}…`, sent) : this.progress(afterwards));
    report(0);
    return report;
  }
}
