// A card for each answer, with how sure it is, or else why there is none.

import { bar, camelotWheel, neighbours, scale } from "./charts.js";
import { html } from "./dom.js";
import { match } from "./films.js";
import { capital, clock, dotted, explain, percent } from "./text.js";

const GENRES_SHOWN = 3;
const TAGS_SHOWN = 4;
const REASONS_SHOWN = 3;
const WORST_RANK = 10;
const CHARTS = { zalo: "Zalo's chart", hot100: "the Hot 100" };
const QUIETEST_LUFS = -36;

const line = (...text) => html("p", {}, text);
const figure = (value, unit) => html("p", { class: "figure" }, value, unit && html("small", {}, ` ${unit}`));
const unknown = (why, word = "Unknown") => [html("p", { class: "figure unknown" }, word), line(why)];
const largest = (chances, number) =>
  Object.entries(chances)
    .sort((a, b) => b[1] - a[1])
    .slice(0, number);
const sure = (chance) => `${percent(chance)} sure`;

function tempo({ tempo, tempo_confidence, beats_per_bar: beats, beats_per_bar_confidence, reason }) {
  if (tempo === null) return unknown(explain(reason));
  const metre = beats && [line(dotted(`${beats} beats to the bar`, sure(beats_per_bar_confidence))), bar(beats)];
  return [figure(tempo.toFixed(1), "BPM"), line(sure(tempo_confidence)), metre];
}

function key({ key, key_confidence, camelot, reason }) {
  if (key === null) return unknown(explain(reason === "no_beat" ? "uncertain" : reason));
  const name = key.replace("#", "♯").replace(/(?<=^.)b/, "♭");
  const mixes = line(`Camelot ${camelot}, mixes with ${neighbours(camelot).join(", ")}`);
  return html(
    "div",
    { class: "beside" },
    html("div", {}, figure(name), line(sure(key_confidence)), mixes),
    camelotWheel(camelot),
  );
}

function loudness({ loudness, reason }) {
  if (loudness === null) return unknown(explain(reason === "too_short" ? reason : "silent"));
  const level = scale({ point: 1 - loudness / QUIETEST_LUFS }, "quiet", "loud");
  return [
    figure(loudness.toFixed(1).replace("-", "−"), "LUFS"),
    line("Measured over the whole track (EBU R 128)"),
    level,
  ];
}

function genre({ genre, probabilities, style, tags, reason }) {
  if (genre === null && reason !== "uncertain") return unknown(explain(reason));
  const chance = ([name, to]) => html("li", {}, html("span", {}, name), scale({ to }), html("span", {}, percent(to)));
  return [
    genre
      ? figure(capital(genre))
      : unknown(style ? `Its strongest style tag is ${style}.` : explain(reason), "Uncertain"),
    html("ul", { class: "chances" }, largest(probabilities, GENRES_SHOWN).map(chance)),
    html(
      "div",
      { class: "chips" },
      largest(tags, TAGS_SHOWN).map(([tag]) => html("span", { class: "chip" }, tag)),
    ),
  ];
}

function liveness({ live, probability, outlier, crowd, reason }) {
  if (probability === null) return unknown(explain(reason));
  const heard = crowd.map(({ start, end }) => `${clock(start)}–${clock(end)}`).join(", ");
  return [
    live === null ? html("p", { class: "figure unknown" }, "Uncertain") : figure(live ? "Live" : "Studio"),
    line(`${percent(probability)} chance that it is live`),
    line(heard ? `A crowd is heard at ${heard}` : "No crowd is heard"),
    outlier && line("The title says otherwise."),
    scale({ point: probability }, "studio", "live"),
  ];
}

function rank({ tracks: [{ rank, low, high, chart, reasons, reason }] }) {
  if (rank === null) return unknown(explain(reason));
  const along = (value) => (value - 1) / (WORST_RANK - 1);
  const why = (words, sign) => {
    const topics = reasons.slice(0, REASONS_SHOWN).filter(({ effect }) => Math.sign(effect) === sign);
    return topics.length > 0 && line(`${words}: ${topics.map(({ feature }) => feature).join(", ")}`);
  };
  return [
    figure(rank.toFixed(1), `of ${WORST_RANK}`),
    line(`80% likely from ${low.toFixed(1)} to ${high.toFixed(1)}, on ${CHARTS[chart] ?? chart}`),
    why("In its favour", -1),
    why("Against it", 1),
    scale({ from: along(low), to: along(high), point: along(rank) }, "1, best", String(WORST_RANK)),
  ];
}

function song({ matches, reason }) {
  if (matches.length) return matches.map(match);
  const advice = ["No enrolled song matches. ", html("a", { href: "#catalog" }, "Enrol songs"), " to see their films."];
  return unknown(reason ? explain(reason) : advice, "No match");
}

const CARDS = [
  ["Tempo", "segments", tempo],
  ["Key", "segments", key],
  ["Loudness", "segments", loudness],
  ["Genre", "genre", genre],
  ["Liveness", "liveness", liveness],
  ["Chart rank", "hits", rank],
  ["Song and films", "identify", song],
];

export function readings(analysis) {
  return CARDS.map(([title, service, describe]) => {
    const body = analysis[service]
      ? describe(analysis[service])
      : unknown(analysis.errors[service].detail, "No answer");
    return html("section", { class: "card", "aria-label": title }, html("h3", { class: "eyebrow" }, title), body);
  });
}
