// Small pictures of a reading. Each repeats what its card says in words, so screen readers skip it.

import { html, svg } from "./dom.js";

const HOURS = 12;
const RING_RADII = { A: 27, B: 42 }; // minor keys lie inside
const KEY_GAP_DEGREES = 3;

/** A line from 0 to 1, filled between `from` and `to`, with an optional point on it and words at its ends. */
export function scale({ from = 0, to = 0, point }, ...ends) {
  const dot = point !== undefined && html("b", { vars: { at: Math.min(1, Math.max(0, point)) } });
  const track = html("div", { class: "track" }, html("i", { vars: { from, to } }), dot);
  return html(
    "div",
    { class: "scale", "aria-hidden": true },
    track,
    ends.map((end) => html("small", {}, end)),
  );
}

export function bar(beats) {
  return html(
    "div",
    { class: "beats", "aria-hidden": true },
    Array.from({ length: beats }, () => html("i")),
  );
}

/** A labelled bar for each pair of a name and a value from 0 to 1. */
export function bars(pairs, format) {
  const row = ([name, to]) => html("li", {}, html("span", {}, name), scale({ to }), html("span", {}, format(to)));
  return html("ul", { class: "bars" }, pairs.map(row));
}

/** The keys that mix well with a Camelot code: one hour either way, and the other ring. */
export function neighbours(code) {
  const [hour, ring] = [parseInt(code), code.at(-1)];
  return [
    `${((hour + HOURS - 2) % HOURS) + 1}${ring}`,
    `${(hour % HOURS) + 1}${ring}`,
    hour + (ring === "A" ? "B" : "A"),
  ];
}

export function camelotWheel(code) {
  const degrees = 360 / HOURS;
  const arc = (hour, ring) =>
    svg("circle", {
      class: hour + ring === code ? "own" : neighbours(code).includes(hour + ring) ? "near" : "",
      r: RING_RADII[ring],
      pathLength: 360,
      "stroke-dasharray": `${degrees - KEY_GAP_DEGREES} 360`,
      transform: `rotate(${(hour - 0.5) * degrees + KEY_GAP_DEGREES / 2 - 90})`,
    });
  const arcs = Array.from({ length: HOURS }, (_, index) => [arc(index + 1, "A"), arc(index + 1, "B")]);
  return svg("svg", { class: "wheel", viewBox: "-50 -50 100 100", "aria-hidden": true }, arcs, svg("text", {}, code));
}
