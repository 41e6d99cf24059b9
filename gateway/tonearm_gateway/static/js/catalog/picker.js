// A sheet that finds one song or film by its name.

import { withQuery } from "../common/api.js";
import { option } from "../common/controls.js";
import { html } from "../common/dom.js";
import { PagedList, TYPING_SECONDS } from "../common/paging.js";
import { openSheet } from "../common/sheet.js";
import { dotted } from "../common/text.js";
import { filmFacts } from "./films.js";

const PAGE_ITEMS = 5;

export const FILMS = { path: "/v1/movies", hint: "Title or director", facts: filmFacts };
export const SONGS = {
  path: "/v1/songs",
  hint: "Title, artist or film",
  facts: (song) => dotted(song.artist, song.recordings.length > 0 && "enrolled", song.movies[0]?.title),
};

/** Closes once `pick(item)` has gone well. `footer(input, close)` may offer another way, and `except` is an id. */
export function openPicker(title, kind, { pick, footer, except, words = "" }) {
  openSheet(title, ({ task, close }) => {
    const properties = {
      type: "search",
      value: words,
      placeholder: kind.hint,
      "aria-label": kind.hint,
      maxlength: 200,
    };
    const [input, results] = [html("input", properties), html("div", { class: "stack options" })];
    const list = new PagedList(results);
    const take = (item) => task.run(() => pick(item).then(close));
    const entry = (item) => {
      const behaviour = { disabled: item.id === except, on: { click: () => take(item) } };
      return html("li", {}, option(item.title, kind.facts(item), behaviour));
    };
    const search = (wait) => {
      const path = withQuery(kind.path, { q: input.value, limit: PAGE_ITEMS });
      list.show({ path, entry, empty: () => "Nothing in the catalog matches." }, wait);
    };
    input.addEventListener("input", () => search(TYPING_SECONDS));
    search();
    return [input, results, footer?.(input, close)];
  });
}
