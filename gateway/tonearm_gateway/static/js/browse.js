// Searching the catalog, a page at a time.

import { call } from "./api.js";
import { catalogChanged } from "./catalog-state.js";
import { byId, fill, html } from "./dom.js";
import { film, filmsOf } from "./films.js";
import { pause } from "./pause.js";
import { Task } from "./task.js";
import { count, dotted } from "./text.js";

const PAGE_ITEMS = 20;
const TYPING_SECONDS = 0.2;
const PATHS = { songs: "/v1/songs?", enrolled: "/v1/songs?enrolled=true&", films: "/v1/movies?" };

function songEntry(song, task) {
  const remove = () => {
    if (!confirm(`Delete “${song.title}” and its fingerprints? Its films stay.`)) return;
    task.run(() => call("DELETE", `/v1/songs/${song.id}`).then(catalogChanged));
  };
  const films = song.movies.length > 2 ? count(song.movies.length, "film") : song.movies.map((m) => m.title).join(", ");
  const summary = html(
    "summary",
    {},
    html("div", {}, html("strong", {}, song.title), html("span", {}, dotted(song.artist, films))),
    song.recordings.length > 0 && html("span", { class: "chip good" }, "Enrolled"),
  );
  const button = html("button", { class: "quiet", on: { click: remove } }, "Delete song");
  return html("li", {}, html("details", {}, summary, html("div", { class: "stack" }, filmsOf(song, song), button)));
}

const filmEntry = (movie) => film(movie, html("small", {}, dotted(...movie.songs.map((song) => song.title))));

export function startBrowse() {
  const [task, form, list, more] = [new Task("search-status"), byId("search"), byId("entries"), byId("more")];
  let next;

  async function load(path, signal, kept) {
    const page = await call("GET", path, { signal });
    const entries = page.items.map((item) => (item.songs ? filmEntry(item) : songEntry(item, task)));
    fill(list, kept, entries);
    next = page.next;
    more.hidden = !next;
    if (!list.children.length) task.say("Nothing in the catalog matches.");
    return entries;
  }

  const search = (wait = 0) =>
    task.run(async (signal) => {
      more.hidden = true; // it belongs to the last search
      await pause(wait, signal);
      const { q, kind } = form.elements;
      await load(PATHS[kind.value] + new URLSearchParams({ q: q.value, limit: PAGE_ITEMS }), signal, []);
    });

  form.addEventListener("input", () => search(TYPING_SECONDS));
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () =>
    task.run(async (signal) => {
      const [first] = await load(next, signal, [...list.children]);
      first?.querySelector("summary")?.focus();
    }),
  );
  for (const type of ["viewchange", "catalogchange"]) {
    document.addEventListener(type, () => form.closest("[hidden]") || search());
  }
}
