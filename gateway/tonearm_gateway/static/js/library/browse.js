// The library's tracks by filter, those like one of them, or its duplicates.

import { call, withQuery } from "../common/api.js";
import { action } from "../common/controls.js";
import { byId, fill, html } from "../common/dom.js";
import { whileShown } from "../common/navigation.js";
import { PagedList, TYPING_SECONDS } from "../common/paging.js";
import { isAbsolute } from "../common/paths.js";
import { count } from "../common/text.js";
import { filterFields } from "./filters.js";
import { openPlaylist } from "./playlist.js";
import { copiesEntry, titleOf, trackEntry } from "./tracks.js";

const PAGE_ITEMS = 30;
const DUPLICATES = {
  path: `/v1/tracks/duplicates?limit=${PAGE_ITEMS}`,
  entry: copiesEntry,
  empty: () => "No recording is in the library twice.",
};
const NO_SEED = {
  no_beat: "That track has no tempo, so nothing can be said to mix with it.",
  uncertain: "That track's key is not known, so nothing can be said to mix with it.",
};

async function showSize() {
  const { tracks } = await call("GET", "/v1/tracks/count");
  const promise = "Filter your music by its sound, find what goes with a track, and save a playlist.";
  byId("library-summary").textContent = tracks ? count(tracks, "track") : promise;
}

export function startBrowse() {
  const [search, filters, list] = [byId("library-search"), byId("library-filters"), new PagedList(byId("tracks"))];
  const { q, kind } = search.elements;
  let seed = null; // the track that the list is like, and whether it must mix

  function question() {
    const given = { ...Object.fromEntries(new FormData(filters)), q: q.value };
    if (!seed) return { route: "/v1/tracks", given, name: "Tonearm" };
    const name = `${seed.mix ? "Mixes with" : "Sounds like"} ${titleOf(seed.track)}`;
    return {
      route: `/v1/tracks/${seed.track.id}/similar`,
      given: { ...given, mix: seed.mix, limit: PAGE_ITEMS },
      name,
    };
  }

  function describe(filtersInUse) {
    const showsTracks = kind.value === "tracks";
    const banner = showsTracks &&
      seed && [html("h2", { tabindex: -1 }, question().name), action("All tracks", () => findLike(null))];
    if (!banner || byId("seed").firstChild?.textContent !== question().name) fill(byId("seed"), banner);
    byId("filters-in-use").textContent = filtersInUse ? `${count(filtersInUse, "filter")} in use` : "";
    q.disabled = byId("save-playlist").disabled = !showsTracks;
  }

  function update(wait) {
    filters.firstElementChild.disabled = kind.value !== "tracks";
    filters.elements.sort.disabled = Boolean(seed); // the nearest come first
    const filtersInUse = [...new FormData(filters)].filter(([name, value]) => value && name !== "sort").length;
    describe(filtersInUse);
    if (kind.value === "duplicates") return list.show(DUPLICATES);
    const { route, given } = question();
    const nothing = seed || filtersInUse || q.value ? "No track fits." : "The library is empty. Add some music.";
    const empty = ({ reason }) => (reason ? (NO_SEED[reason] ?? "That track holds no music to compare.") : nothing);
    const entry = (track) => trackEntry(track, findLike);
    list.show({ path: withQuery(route, { limit: PAGE_ITEMS, ...given }), entry, empty }, wait);
  }

  function findLike(track, mix) {
    seed = track && { track, mix };
    q.value = ""; // those words found the track, and would hide what is like it
    update();
    (seed ? byId("seed").firstChild : q).focus();
  }

  function savePlaylist() {
    const { route, given, name } = question();
    const hasPartialPaths = list.items.some(({ paths }) => !paths.some(isAbsolute));
    openPlaylist(withQuery(`${route}/export`, { ...given, with_seed: Boolean(seed) }), name, hasPartialPaths);
  }

  fill(byId("filter-fields"), filterFields());
  filters.parentElement.open = matchMedia("(width >= 860px)").matches;
  for (const form of [search, filters]) {
    form.addEventListener("input", () => update(TYPING_SECONDS));
    form.addEventListener("submit", (event) => event.preventDefault());
  }
  filters.addEventListener("reset", () => setTimeout(update)); // the fields are cleared after this event
  byId("save-playlist").addEventListener("click", savePlaylist);
  whileShown(search, update, "librarychange");
  whileShown(search, () => showSize().catch(() => {}), "librarychange"); // the list reports a failure
}
