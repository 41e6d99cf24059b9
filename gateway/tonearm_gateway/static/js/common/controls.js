// Buttons, fields and tables that are built by script.

import { html } from "./dom.js";

export const button = (label, click, properties = {}) =>
  html("button", { type: "button", ...properties, on: { click } }, label);

/** A small button among others. `subject` tells a screen reader which of many it is. */
export const action = (label, click, subject) =>
  button(label, click, { class: "small", "aria-label": subject && `${label} ${subject}` });

/** A wide button with a line that explains it. */
export const option = (label, note, properties) =>
  html("button", { class: "option", ...properties }, label, " ", html("span", {}, note));

export const field = (label, name, value, properties = {}) =>
  html("label", {}, label, html("input", { name, value, autocomplete: "off", ...properties }));

export const checkbox = (label, name, value) =>
  html("label", { class: "check" }, html("input", { type: "checkbox", name, value }), label);

export const chip = (text, tone = "") => html("span", { class: `chip ${tone}` }, text);

/** A name, and a quieter line under it. */
export const named = (name, ...notes) =>
  html(
    "div",
    { class: "named" },
    html("strong", {}, name),
    notes.map((note) => note && html("span", {}, note)),
  );

export function row(cells, properties = {}) {
  return html(
    "tr",
    properties,
    cells.map((cell) => html("td", {}, cell)),
  );
}

export function table(kind, heads, rows) {
  const head = heads.map((text) => html("th", { scope: "col" }, text));
  return html("table", { class: kind }, html("thead", {}, html("tr", {}, head)), html("tbody", {}, rows));
}

/** Pairs of a label and a value. Those with no value are left out. */
export function facts(pairs) {
  const terms = pairs.map(([label, value]) => value && html("div", {}, html("dt", {}, label), html("dd", {}, value)));
  return html("dl", { class: "facts" }, terms);
}

/** A button for each of `{name: {label, note}}`, which submits its form with that name as its value. */
export function formatOptions(formats) {
  const buttons = Object.entries(formats).map(([value, { label, note }]) => option(label, note, { value }));
  return html("div", { class: "options" }, buttons);
}
