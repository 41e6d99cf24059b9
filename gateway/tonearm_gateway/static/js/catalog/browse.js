// Searching the catalog.

import { withQuery } from "../common/api.js";
import { byId } from "../common/dom.js";
import { whileShown } from "../common/navigation.js";
import { PagedList, TYPING_SECONDS } from "../common/paging.js";
import { editFilm, filmEntry } from "./film-entry.js";
import { FILMS, SONGS } from "./picker.js";
import { songEntry } from "./song-entry.js";

const PAGE_ITEMS = 20;
const KINDS = {
  songs: { ...SONGS, entry: songEntry },
  enrolled: { ...SONGS, path: "/v1/songs?enrolled=true", entry: songEntry },
  films: { ...FILMS, entry: filmEntry },
};

export function startBrowse() {
  const [form, list] = [byId("search"), new PagedList(byId("entries"))];
  const { q, kind } = form.elements;

  function search(wait) {
    const { path, hint, entry } = KINDS[kind.value];
    q.placeholder = hint;
    const address = withQuery(path, { q: q.value, limit: PAGE_ITEMS });
    list.show({ path: address, entry, empty: () => "Nothing in the catalog matches." }, wait);
  }

  const lookFor = (movie) => ([kind.value, q.value] = ["films", movie.title.slice(0, q.maxLength)]);
  form.addEventListener("input", () => search(TYPING_SECONDS));
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("add-film").addEventListener("click", () => editFilm({}, lookFor));
  whileShown(form, search, "catalogchange");
}
