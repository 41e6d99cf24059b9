// A finished scan: a timeline of the whole recording, and its cues with the music that is still unidentified.

import { differences } from "../catalog/matches.js";
import { button, named, row, table } from "../common/controls.js";
import { html } from "../common/dom.js";
import { colourOf } from "../common/palette.js";
import { clock, count, dotted, percent, span } from "../common/text.js";
import { openCueExports } from "./exports.js";

const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600];
const MAX_TICKS = 6;
const LAST_TICK_AT = 0.86; // of the width; a later one would run into the end's label

function ticks(duration) {
  const step = TICK_SECONDS.find((seconds) => duration / seconds <= MAX_TICKS) ?? duration / MAX_TICKS;
  const times = Array.from({ length: Math.floor((LAST_TICK_AT * duration) / step) + 1 }, (_, index) => index * step);
  const tick = (time) => html("small", { vars: { at: time / duration } }, clock(time));
  return html("div", { class: "ticks" }, [...times, duration].map(tick));
}

function timeline(stretches, duration) {
  const block = ({ start, end, song, look }) => {
    const vars = { ...look.vars, from: start / duration, to: end / duration };
    return html("i", { ...look, vars, title: dotted(song?.title ?? "Unidentified music", span({ start, end })) });
  };
  return html(
    "div",
    { "aria-hidden": true },
    html("div", { class: "timeline" }, stretches.map(block)),
    ticks(duration),
  );
}

function cueRow(cue) {
  const time = html("span", { class: "swatch" }, span(cue));
  if (!cue.song) return row([time, named("Unidentified music"), "", ""], cue.look);
  const films = cue.movies.map((movie) => movie.title).join(", ");
  return row(
    [time, named(cue.song.title, cue.song.artist, differences(cue)), films, percent(cue.confidence)],
    cue.look,
  );
}

export function cueSheet(job, name, sheet) {
  const { cues, unidentified } = sheet;
  const songs = [...new Set(cues.map((cue) => cue.song.id))];
  const stretches = [
    ...cues.map((cue) => ({ ...cue, look: { vars: { colour: colourOf(songs.indexOf(cue.song.id)) } } })),
    ...unidentified.map((stretch) => ({ ...stretch, look: { class: "unidentified" } })),
  ].sort((a, b) => a.start - b.start);
  const duration = sheet.duration ?? Math.max(...stretches.map(({ end }) => end)); // an old scan does not say
  const unknownSeconds = unidentified.reduce((sum, { start, end }) => sum + end - start, 0);
  const facts = dotted(
    sheet.duration && clock(duration),
    `${count(cues.length, "cue")} of ${count(songs.length, "song")}`,
    unknownSeconds > 0 && `${clock(unknownSeconds)} of unidentified music`,
  );
  const head = html("div", { class: "naming" }, html("h2", { tabindex: -1 }, name), html("p", {}, facts));
  const save = button("Save the cue sheet", () => openCueExports(job, name, sheet), { class: "primary" });
  return html(
    "div",
    { class: "card stack" },
    html("div", { class: "heading" }, head, save),
    timeline(stretches, duration),
    table("cues", ["Time", "Song", "Films", "Sure"], stretches.map(cueRow)),
  );
}
