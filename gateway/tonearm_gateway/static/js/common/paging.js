// A list that the server gives a page at a time.

import { call } from "./api.js";
import { button } from "./controls.js";
import { fill, html } from "./dom.js";
import { pause } from "./pause.js";
import { Task } from "./task.js";

export const TYPING_SECONDS = 0.2;
const FOCUSABLE = "summary, button";

const keyOf = (item) => item.id ?? JSON.stringify(item);

export class PagedList {
  #list = html("ul", { class: "entries" });
  #more = button("Show more", () => this.#extend(), { hidden: true });
  #shown = new Map(); // by each item's id: the item as JSON, and its element
  #task;
  #source;
  #next;

  constructor(container) {
    const status = html("div", { class: "status" });
    this.#task = new Task(status);
    container.tabIndex = -1; // it takes the focus when the last entry goes
    fill(container, this.#list, status, this.#more);
  }

  get items() {
    return [...this.#shown.values()].map(({ json }) => JSON.parse(json));
  }

  /** Lists `source.path` with `source.entry(item)`, or says `source.empty(page)`. The same path again keeps the place. */
  show(source, waitSeconds = 0) {
    return this.#task.run(async (signal) => {
      this.#more.hidden = true; // it belongs to the last search
      await pause(waitSeconds, signal);
      const isSame = source.path === this.#source?.path;
      let [items, page] = [[], { next: source.path }];
      try {
        do {
          page = await call("GET", page.next, { signal });
          items = items.concat(page.items);
        } while (isSame && page.next && items.length < this.#shown.size);
      } catch (error) {
        if (!isSame && !signal.aborted) this.#draw([], null); // they answer another question
        throw error;
      }
      if (!isSame) this.#shown.clear();
      this.#source = source;
      this.#draw(items, page.next);
      if (!items.length) this.#task.note(source.empty(page));
    });
  }

  #extend() {
    this.#task.run(async (signal) => {
      const page = await call("GET", this.#next, { signal });
      const earlier = this.items;
      this.#draw(earlier.concat(page.items), page.next);
      this.#list.children[earlier.length]?.querySelector(FOCUSABLE)?.focus();
    });
  }

  /** An entry that changed stays open and keeps the focus. If it is gone, the focus goes to the one in its place. */
  #draw(items, next) {
    const [before, focused] = [this.#shown, document.activeElement];
    const place = [...before.values()].findIndex(({ element }) => element.contains(focused));
    const entry = (item) => {
      const [json, old] = [JSON.stringify(item), before.get(keyOf(item))];
      if (old?.json === json) return old;
      const element = this.#source.entry(item);
      if (old?.element.querySelector("[open]")) element.querySelector("details").open = true;
      return { json, element };
    };
    this.#shown = new Map(items.map((item) => [keyOf(item), entry(item)]));
    const elements = [...this.#shown.values()].map(({ element }) => element);
    if (elements.length !== this.#list.children.length || elements.some((each, i) => each !== this.#list.children[i])) {
      fill(this.#list, elements);
    }
    this.#next = next;
    this.#more.hidden = !next;
    if (place < 0) return;
    const heir = this.#shown.get([...before.keys()][place])?.element ?? elements[place] ?? elements.at(-1);
    const target = focused.isConnected ? focused : (heir?.querySelector(FOCUSABLE) ?? this.#list.parentElement);
    target.focus({ preventScroll: true });
  }
}

/** An entry that opens. `build(task)` makes its inside, whose failures the task reports in place. */
export function openable(summary, build) {
  const status = html("div", { class: "status" });
  const inside = html("div", { class: "stack" }, build(new Task(status)), status);
  return html("li", {}, html("details", {}, html("summary", {}, summary), inside));
}
