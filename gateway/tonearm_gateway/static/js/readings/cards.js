// A card for each answer, with how sure it is, or else why there is none.

import { followMatches } from "../catalog/matches.js";
import { html } from "../common/dom.js";
import { explain } from "../common/text.js";
import { features, genre, mood } from "./character.js";
import { liveness } from "./liveness.js";
import { grid, key, loudness, tempo } from "./music.js";
import { unknown } from "./parts.js";
import { rank } from "./rank.js";

function song({ matches, reason }, signal) {
  const advice = ["No enrolled song matches. ", html("a", { href: "#catalog" }, "Enrol songs"), " to see their films."];
  const show = (views) => (views.length ? views : unknown(reason ? explain(reason) : advice, "No match"));
  return followMatches(html("div"), matches, show, signal);
}

const CARDS = [
  ["Tempo", "segments", tempo],
  ["Key", "segments", key],
  ["Beat grid", "segments", grid],
  ["Genre", "genre", genre],
  ["Mood", "features", mood],
  ["Features", "features", features],
  ["Loudness", "segments", loudness],
  ["Liveness", "liveness", liveness],
  ["Chart rank", "hits", rank],
  ["Song and films", "identify", song],
];

/** The signal aborts when the cards are taken away. An answer that was not asked for has no card. */
export function readings(analysis, signal) {
  const asked = CARDS.filter(([, name]) => analysis[name] || analysis.errors[name]);
  return asked.map(([title, name, describe]) => {
    const body = analysis[name] ? describe(analysis[name], signal) : unknown(analysis.errors[name].detail, "No answer");
    return html("section", { class: "card", "aria-label": title }, html("h3", { class: "eyebrow" }, title), body);
  });
}
