// Films as the page shows them, and a song's list of them.

import { call } from "../common/api.js";
import { action } from "../common/controls.js";
import { html } from "../common/dom.js";
import { Task } from "../common/task.js";
import { dotted } from "../common/text.js";
import { catalogChanged } from "./state.js";

const HUES = 360;

export const filmFacts = (movie) => dotted(movie.year, movie.director);

export const link = (movie, song) => call("PUT", `/v1/movies/${movie.id}/songs/${song.id}`).then(catalogChanged);

export const unlink = (movie, song) => call("DELETE", `/v1/movies/${movie.id}/songs/${song.id}`).then(catalogChanged);

/** A film without a poster, or whose poster is gone, gets a plain one in a colour of its own. */
export function poster({ title, poster_url: url }) {
  const hue = [...title].reduce((sum, letter) => (31 * sum + letter.codePointAt(0)) % HUES, 0);
  const image = url && html("img", { alt: "", loading: "lazy", src: url, on: { error: () => image.remove() } });
  return html("div", { class: "poster", vars: { hue }, "aria-hidden": true }, html("span", {}, [...title][0]), image);
}

/** `changes` maps the label of each button to what it does with the film and the song. */
function film(movie, song, note, changes) {
  const status = html("div", { class: "status" });
  const task = new Task(status);
  const offer = ([label, change]) => change && action(label, () => task.run(() => change(movie, song)), movie.title);
  const buttons = html("div", { class: "row" }, Object.entries(changes).map(offer));
  const words = [html("strong", {}, movie.title), html("span", {}, filmFacts(movie)), note && html("small", {}, note)];
  return html("li", {}, poster(movie), html("div", { class: "named" }, words, buttons, status));
}

export function filmsOf(song, { movies, possible_movies: possible }, editable = false) {
  const linked = (movie) => {
    const note = movie.model_labelled && "From the model-labelled starter list";
    return film(movie, song, note, editable ? { Confirm: movie.model_labelled && link, Unlink: unlink } : {});
  };
  const perhaps = (movie) => film(movie, song, "Perhaps: it has a song of this title", { Confirm: link });
  if (!movies.length && !possible.length) return html("p", {}, "The catalog has no film for this song.");
  return html("ul", { class: "films" }, movies.map(linked), possible.map(perhaps));
}
