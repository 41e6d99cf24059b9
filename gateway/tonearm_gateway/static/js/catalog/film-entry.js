// A film in the catalog's list, and the sheet that adds or edits one.

import { call } from "../common/api.js";
import { action, field, named } from "../common/controls.js";
import { html } from "../common/dom.js";
import { openable } from "../common/paging.js";
import { openForm } from "../common/sheet.js";
import { count, dotted } from "../common/text.js";
import { filmFacts, link, poster, unlink } from "./films.js";
import { openPicker, SONGS } from "./picker.js";
import { catalogChanged } from "./state.js";

const [FIRST_YEAR, LAST_YEAR] = [1870, 2200];

/** A film with no id is added, and then given to `added`. */
export function editFilm(movie, added) {
  const content = [
    field("Title", "title", movie.title, { required: true }),
    field("Year", "year", movie.year, { type: "number", min: FIRST_YEAR, max: LAST_YEAR }),
    field("Director", "director", movie.director),
    field("Poster's address", "poster_url", movie.poster_url, { type: "url", placeholder: "https://" }),
    html("button", { class: "primary" }, movie.id ? "Save" : "Add the film"),
  ];
  openForm(movie.id ? "Edit the film" : "Add a film", content, async (data) => {
    const json = Object.fromEntries([...data].map(([name, value]) => [name, value || null]));
    json.year &&= Number(json.year);
    if (movie.id) await call("PATCH", `/v1/movies/${movie.id}`, { json });
    else await added(await call("POST", "/v1/movies", { json }));
    catalogChanged();
  });
}

export function filmEntry(movie) {
  const songs = movie.songs.length > 2 ? count(movie.songs.length, "song") : dotted(...movie.songs.map((s) => s.title));
  return openable([poster(movie), named(movie.title, filmFacts(movie), songs)], (task) => {
    const remove = () => {
      if (!confirm(`Delete “${movie.title}”? Its songs stay.`)) return;
      task.run(() => call("DELETE", `/v1/movies/${movie.id}`).then(catalogChanged));
    };
    const songLine = (song) => {
      const part = action("Unlink", () => task.run(() => unlink(movie, song)), song.title);
      return html("li", {}, named(song.title, song.artist), part);
    };
    const buttons = [
      action("Edit film", () => editFilm(movie)),
      action("Link a song", () => openPicker(`A song in ${movie.title}`, SONGS, { pick: (song) => link(movie, song) })),
      action("Delete film", remove),
    ];
    return [html("ul", { class: "parts" }, movie.songs.map(songLine)), html("div", { class: "row" }, buttons)];
  });
}
