// Sending many files, one after another, with one report on all of them. A bad file does not stop the rest.

import { action } from "./controls.js";
import { fill, html } from "./dom.js";
import { isWanted, pathOf } from "./folders.js";
import { pause } from "./pause.js";
import { Task } from "./task.js";
import { count } from "./text.js";

const NOT_THE_FILE = [0, 401, 403, 404, 502, 503, 507]; // the others would fail in the same way
const BUSY = ["rate_limited", "overloaded"];
const BUSY_SECONDS = 2;
const REFRESH_MILLISECONDS = 15_000;
const LINES_SHOWN = 200;

export class Batch {
  #waiting = [];
  #done = [];
  #failed = [];
  #passedOver = 0;
  #running = false;
  #buttons = html("div", { class: "row" });
  #task;
  #options;

  /** `send(file, fields)` may resolve to a line for the report. `changed()` is called as files go in. */
  constructor(status, options) {
    this.#task = new Task(status);
    this.#options = options;
    status.append(this.#buttons);
    addEventListener("beforeunload", (event) => this.#waiting.length && event.preventDefault());
  }

  add(files, fields) {
    if (!this.#waiting.length && !this.#failed.length) this.#clear(); // failures stay until they are dismissed
    const wanted = files.filter(isWanted);
    this.#passedOver += files.length - wanted.length;
    this.#waiting = this.#waiting.concat(wanted.map((file) => ({ file, fields })));
    if (this.#running) this.#showProgress();
    else this.#work();
    this.#task.reveal();
  }

  async #work() {
    this.#running = true;
    this.#offer(action("Stop", () => this.#stop()));
    const timer = setInterval(this.#options.changed, REFRESH_MILLISECONDS);
    let obstacle;
    while (this.#waiting.length && !obstacle) {
      this.#showProgress();
      obstacle = await this.#sendFirst();
    }
    clearInterval(timer);
    this.#running = false;
    if (this.#done.length) this.#options.changed();
    this.#report(obstacle);
  }

  /** Resolves to an error only if it would stop every file. */
  async #sendFirst() {
    const [{ file, fields }] = this.#waiting;
    try {
      this.#done.push(await this.#options.send(file, fields));
    } catch (error) {
      if (BUSY.includes(error.body?.code) && !this.#waiting[0].stopped) return pause(BUSY_SECONDS);
      if (NOT_THE_FILE.includes(error.status)) return error;
      this.#failed.push(`${pathOf(file)}: ${error.message}`);
    }
    this.#waiting.shift();
  }

  #stop() {
    const dropped = this.#waiting.splice(1);
    this.#waiting[0].stopped = true;
    this.#failed = this.#failed.concat(dropped.map(({ file }) => `${pathOf(file)}: Stopped before its turn.`));
  }

  #showProgress() {
    const past = this.#done.length + this.#failed.length;
    const total = past + this.#waiting.length;
    const doing = `${this.#options.doing} ${this.#waiting[0].file.name}${total > 1 ? `, ${past + 1} of ${total}` : ""}…`;
    this.#task.progress(doing, total > 1 ? past / total : undefined, this.#failed.slice(0, LINES_SHOWN));
  }

  #report(obstacle) {
    const [done, left] = [this.#done.length, this.#failed.length + this.#waiting.length];
    const others = this.#passedOver > 0 && `Passed over ${count(this.#passedOver, "other file")}.`;
    const lines = [
      obstacle?.message,
      others,
      ...this.#failed,
      ...this.#done.filter(Boolean).slice(-LINES_SHOWN),
    ].filter(Boolean);
    if (left) this.#task.fail(`${this.#options.did} ${done} of ${count(done + left, "file")}.`, lines);
    else this.#task.say(`${this.#options.did} ${count(done, "file")}.`, lines);
    const retry = obstacle && action("Try the rest again", () => this.#work());
    const dismiss = action("Dismiss", () => this.#clear());
    this.#offer(retry, dismiss);
  }

  #offer(...buttons) {
    const hadFocus = this.#buttons.contains(document.activeElement);
    fill(this.#buttons, buttons);
    if (hadFocus) this.#buttons.firstChild?.focus();
  }

  #clear() {
    [this.#waiting, this.#done, this.#failed, this.#passedOver] = [[], [], [], 0];
    this.#task.say("");
    this.#offer();
  }
}
