// Songs that were recognised, kept true to the catalog for as long as they are on show.

import { call } from "../common/api.js";
import { fill, html } from "../common/dom.js";
import { clock, dotted, sure } from "../common/text.js";
import { filmsOf } from "./films.js";

const NOTICEABLE_SPEED = 0.01;
const NOTICEABLE_SEMITONES = 0.3;

/** How what was heard differs from the enrolled recording. */
export function differences({ speed, pitch, partial }) {
  const semitones = Number(Math.abs(pitch).toFixed(1));
  const shift = `${semitones} semitone${semitones === 1 ? "" : "s"} ${pitch > 0 ? "higher" : "lower"}`;
  return dotted(
    partial && "shares only a passage",
    speed && Math.abs(speed - 1) >= NOTICEABLE_SPEED && `played at ${Math.round(100 * speed)}% speed`,
    semitones >= NOTICEABLE_SEMITONES && shift,
  );
}

function match(found) {
  const { song, confidence, offset } = found;
  const facts = dotted(sure(confidence), offset >= 1 && `from ${clock(offset)}`, differences(found));
  const names = [html("h3", { class: "figure" }, song.title), html("p", { class: "artist" }, song.artist)];
  return html("div", { class: "match" }, html("div", {}, names, html("p", {}, facts)), filmsOf(song, found));
}

/** The match with its song as it is now, or null if that can no longer be recognised. */
async function current(found) {
  try {
    const song = await call("GET", `/v1/songs/${found.song.id}`);
    return song.recordings.length
      ? { ...found, song, movies: song.movies, possible_movies: song.possible_movies }
      : null;
  } catch (error) {
    return error.status === 404 ? null : found;
  }
}

/** Fills the container with `arrange(views, matches)`, and again when the catalog changes, until the signal aborts. */
export function followMatches(container, matches, arrange, signal) {
  const draw = (found) => fill(container, arrange(found.map(match), found));
  const update = async () => {
    const found = (await Promise.all(matches.map(current))).filter(Boolean);
    if (signal.aborted) return;
    const hadFocus = container.contains(document.activeElement);
    draw(found);
    if (hadFocus) container.focus({ preventScroll: true });
  };
  container.tabIndex = -1;
  for (const type of ["catalogchange", "viewchange"]) document.addEventListener(type, update, { signal });
  return draw(matches);
}
