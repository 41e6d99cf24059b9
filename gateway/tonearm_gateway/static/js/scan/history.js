// The scans that the server still holds for this key or, if it has no keys, for this browser.

import { action, chip, named } from "../common/controls.js";
import { byId, html } from "../common/dom.js";
import { storedKey } from "../common/key.js";
import { whileShown } from "../common/navigation.js";
import { PagedList } from "../common/paging.js";

const PATH = "/v1/jobs?kind=scan&limit=10";
const STORED = "tonearm.scans";
const MAX_REMEMBERED = 100; // their ids must fit in a URL
const REFRESH_MILLISECONDS = 3000;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const remembered = () => JSON.parse(localStorage.getItem(STORED)) ?? [];

export function remember(id) {
  localStorage.setItem(STORED, JSON.stringify([id, ...remembered()].slice(0, MAX_REMEMBERED)));
}

const path = () => [PATH, ...(storedKey() ? [] : remembered())].join("&id=");

/** `open` and `remove` take a scan's `{id, name}`. Returns the function that reads the list again. */
export function startHistory({ open, remove }) {
  const container = byId("scans");
  const list = new PagedList(container);

  function entry({ id, name: given, status, progress, created }) {
    const name = given ?? "Unnamed scan";
    const states = { queued: "Waiting", running: `${Math.round(100 * progress)}%`, failed: "Failed" };
    const buttons = [
      action("Open", () => open({ id, name }), name),
      action("Delete", () => confirm(`Delete the scan of “${name}”?`) && remove({ id, name }), name),
    ];
    const state = states[status] && chip(states[status], status === "failed" ? "bad" : "unfinished");
    return html("li", { class: "plain" }, named(name, WHEN.format(new Date(created))), state, buttons);
  }

  const refresh = () =>
    list.show({ path: path(), entry, empty: () => "None yet. The server keeps a scan for you to come back to." });
  whileShown(container, refresh);
  setInterval(() => container.querySelector(".unfinished")?.checkVisibility() && refresh(), REFRESH_MILLISECONDS);
  return refresh;
}
