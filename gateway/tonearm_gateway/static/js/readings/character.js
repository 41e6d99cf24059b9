// The cards for genre, mood and audio features.

import { bars } from "../common/charts.js";
import { chip } from "../common/controls.js";
import { html } from "../common/dom.js";
import { capital, explain, genreName, percent } from "../common/text.js";
import { figure, line, unknown } from "./parts.js";

const GENRES_SHOWN = 3;
const TAGS_SHOWN = 4;
const FEATURES = ["danceability", "energy", "valence", "acousticness", "instrumentalness", "speechiness"];

const twoPlaces = (value) => value.toFixed(2);
const largest = (chances, number) =>
  Object.entries(chances)
    .sort((a, b) => b[1] - a[1])
    .slice(0, number);

export function genre({ genre, subgenre, subgenres, probabilities, style, tags, reason }) {
  if (genre === null && reason !== "uncertain") return unknown(explain(reason));
  const chances = largest(probabilities, GENRES_SHOWN).map(([name, chance]) => [genreName(name), chance]);
  const chips = largest(tags, TAGS_SHOWN).map(([tag]) => chip(tag));
  return [
    genre
      ? figure(capital(genreName(genre)))
      : unknown(style ? `Its strongest style tag is ${style}.` : explain(reason), "Uncertain"),
    subgenre && line(`${capital(subgenre)}, ${percent(subgenres[subgenre])} sure`),
    bars(chances, percent),
    html("div", { class: "chips" }, chips),
  ];
}

export function mood({ mood, moods, reason }) {
  const chances = largest(moods);
  if (!chances.length) return unknown(explain(reason));
  return [mood ? figure(capital(mood)) : unknown("No mood outweighs the others.", "Mixed"), bars(chances, percent)];
}

export function features(answer) {
  const known = FEATURES.map((name) => [name, answer[name]]).filter(([, value]) => value !== null);
  if (!known.length) return unknown(explain(answer.reason));
  const note = answer.reason ? explain(answer.reason) : "Estimates, on Spotify's scales";
  return [line(note), html("div", { class: "features" }, bars(known, twoPlaces))];
}
