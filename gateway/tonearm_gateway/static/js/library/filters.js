// The library's filters and sort orders, as a form whose names are the route's parameters.

import { field } from "../common/controls.js";
import { html } from "../common/dom.js";
import { capital, genreName } from "../common/text.js";

const GENRES = "ambient blues classical country disco electronic folk hiphop jazz latin metal pop reggae rnb rock";
const SUBGENRES = ["breaks", "downtempo", "drum and bass", "hardcore", "house", "techno", "trance"];
const MOODS = ["happy", "aggressive", "sad", "relaxed"];
const CAMELOT = Array.from({ length: 12 }, (_, hour) => [`${hour + 1}A`, `${hour + 1}B`]).flat();
const ANY = ["", "Any"];
const SORTS = [
  ["-added", "Newest first"],
  ["title", "Title"],
  ["artist", "Artist"],
  ["tempo", "Slowest first"],
  ["-tempo", "Fastest first"],
  ["camelot", "Key"],
  ["energy", "Calmest first"],
  ["-energy", "Most energy first"],
  ["-danceability", "Most danceable first"],
  ["-duration", "Longest first"],
];

const labelled = (values) => [ANY, ...values.map((value) => [value, capital(genreName(value))])];

function select(label, name, options) {
  const choices = options.map(([value, text]) => html("option", { value }, text));
  return html("label", {}, label, html("select", { name, "aria-label": label }, choices));
}

const range = (label, name, limits) => [
  field(`${label} from`, `min_${name}`, "", { type: "number", min: 0, ...limits }),
  field(`${label} to`, `max_${name}`, "", { type: "number", min: 0, ...limits }),
];

export const filterFields = () => [
  select("Sort", "sort", SORTS),
  select("Genre", "genre", labelled([...GENRES.split(" "), ...SUBGENRES])),
  select("Mood", "mood", labelled(MOODS)),
  select("Key", "camelot", labelled(CAMELOT)),
  range("BPM", "tempo"),
  range("Energy", "energy", { max: 1, step: 0.05 }),
  select("Live", "live", [ANY, ["false", "Not live"], ["true", "Live"]]),
  select("Voice", "min_instrumentalness", [ANY, ["0.5", "Instrumental"]]),
];
