// The sections in words: the one that is playing, and a table of all.

import { button, row, table } from "../common/controls.js";
import { byId, fill, html } from "../common/dom.js";
import { colourOf, NEUTRAL } from "../common/palette.js";
import { count, dotted, keyName, percent, span } from "../common/text.js";

export const sectionName = (section) => dotted(section.label, section.function);

const tempoOf = ({ tempo }) => tempo && `${tempo.toFixed(1)} BPM`;
const keyOf = ({ key, camelot }) => key && `${keyName(key)} (${camelot})`;

export function coloured(sections) {
  const labels = [...new Set(sections.filter((each) => each.function !== "silence").map((each) => each.label))];
  const colour = ({ label }) => (labels.includes(label) ? colourOf(labels.indexOf(label)) : NEUTRAL);
  return sections.map((section) => ({ ...section, colour: colour(section) }));
}

function sectionRow(section, play) {
  const name = button(sectionName(section), () => play(section), { class: "small swatch" });
  const boundary = section.start > 0 && percent(section.confidence);
  const cells = [name, span(section), tempoOf(section), keyOf(section), boundary];
  return row(cells, { vars: { colour: section.colour } });
}

/** Fills the table, and returns a function that names the section at a time. */
export function describeSections(sections, play) {
  const [all, now] = [byId("sections"), html("strong", { class: "swatch" })];
  const rows = sections.map((section) => sectionRow(section, play));
  const heads = ["Section", "Time", "Tempo", "Key", "Boundary sure"];
  fill(all, html("summary", {}, now, html("span", {}, count(sections.length, "section"))), table("", heads, rows));
  all.hidden = !sections.length;
  return (time) => {
    const section = sections.findLast(({ start }) => start <= time);
    if (!section) return;
    now.style.setProperty("--colour", section.colour);
    now.textContent = dotted(sectionName(section), span(section), tempoOf(section), keyOf(section));
  };
}
