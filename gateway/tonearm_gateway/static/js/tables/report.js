// The answer to a table: its rows in one of several selections, a hundred at a time.

import { button, table } from "../common/controls.js";
import { fill, html } from "../common/dom.js";

const PAGE_ROWS = 100;

/** Each of `selections` has a `label`, its `tracks`, and perhaps words for when it is `empty`. */
export function report(name, { summary, note, kind, heads, row, selections }, save) {
  const body = html("div", { class: "stack" });

  function select({ tracks, empty }) {
    if (!tracks.length) return fill(body, html("p", {}, empty ?? "The table has no rows."));
    const grid = table(kind, heads, []);
    const [rows] = grid.tBodies;
    const extend = () => {
      const added = tracks.slice(rows.children.length, rows.children.length + PAGE_ROWS).map(row);
      rows.append(...added);
      more.hidden = rows.children.length === tracks.length;
      return Object.assign(added[0], { tabIndex: -1 });
    };
    const more = button("Show more", () => extend().focus());
    fill(body, grid, more);
    extend();
  }

  const choice = (selection, index) => {
    const on = { change: () => select(selection) };
    return html("label", {}, html("input", { type: "radio", name: "selection", checked: !index, on }), selection.label);
  };
  select(selections[0]);
  const naming = html("div", { class: "naming" }, html("h2", { tabindex: -1 }, name), html("p", {}, summary));
  return html(
    "div",
    { class: "card stack" },
    html("div", { class: "heading" }, naming, button("Save as CSV", save, { class: "primary" })),
    html("div", { class: "choices", role: "radiogroup", "aria-label": "Show" }, selections.map(choice)),
    body,
    html("small", {}, note),
  );
}
