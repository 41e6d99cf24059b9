// What the cards are made of.

import { html } from "../common/dom.js";

export const line = (...text) => html("p", {}, text);

export const figure = (value, unit) => html("p", { class: "figure" }, value, unit && html("small", {}, ` ${unit}`));

export const unknown = (why, word = "Unknown") => [html("p", { class: "figure unknown" }, word), why && line(why)];
