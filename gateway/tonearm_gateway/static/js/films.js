// Films, and the songs that are in them.

import { call } from "./api.js";
import { catalogChanged } from "./catalog-state.js";
import { fill, html } from "./dom.js";
import { clock, dotted, percent } from "./text.js";

const HUES = 360;
const NOTICEABLE_SPEED = 0.01;

/** A film without a poster, or whose poster is gone, gets a plain one in a colour of its own. */
export function poster({ title, poster_url: url }) {
  const hue = [...title].reduce((sum, letter) => (31 * sum + letter.codePointAt(0)) % HUES, 0);
  const image = url && html("img", { alt: "", loading: "lazy", src: url, on: { error: () => image.remove() } });
  return html("div", { class: "poster", vars: { hue }, "aria-hidden": true }, html("span", {}, [...title][0]), image);
}

export function film(movie, ...extras) {
  const unchecked = movie.model_labelled && html("small", {}, "From the model-labelled starter list");
  const facts = html("span", {}, dotted(movie.year, movie.director));
  return html("li", {}, poster(movie), html("div", {}, html("strong", {}, movie.title), facts, unchecked, extras));
}

function possibleFilm(movie, song) {
  const note = html("small", { role: "status" }, "Perhaps: it has a song of this title");
  const confirm = async () => {
    try {
      await call("PUT", `/v1/movies/${movie.id}/songs/${song.id}`);
      fill(note, "Confirmed");
      button.remove();
      catalogChanged();
    } catch (error) {
      fill(note, error.message);
    }
  };
  const button = html("button", { "aria-label": `Confirm ${movie.title}`, on: { click: confirm } }, "Confirm");
  return film({ ...movie, model_labelled: false }, note, button);
}

export function filmsOf(song, { movies, possible_movies: possible }) {
  const items = [...movies.map((movie) => film(movie)), ...possible.map((movie) => possibleFilm(movie, song))];
  if (!items.length) return html("p", {}, "The catalog has no film for this song.");
  return html("ul", { class: "films" }, items);
}

export function match(found) {
  const { song, confidence, offset, speed } = found;
  const pace = Math.abs(speed - 1) >= NOTICEABLE_SPEED && `played at ${Math.round(100 * speed)}% speed`;
  const facts = dotted(`${percent(confidence)} sure`, offset >= 1 && `from ${clock(offset)}`, pace);
  const names = [html("h3", { class: "figure" }, song.title), html("p", { class: "artist" }, song.artist)];
  return html("div", { class: "match" }, html("div", {}, names, html("p", {}, facts)), filmsOf(song, found));
}
