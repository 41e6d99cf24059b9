// The tracks of a playlist that seem live and are not marked so, and the other way round.

import { scale } from "../common/charts.js";
import { chip, named, row } from "../common/controls.js";
import { html } from "../common/dom.js";
import { count, dotted, percent } from "../common/text.js";

const ARTIST = /artist|artiest|künstler|sanatçı|καλλιτέχνη|アーティスト|أسماء الفنانين/i; // in Exportify's languages

function artistOf({ other_columns: columns }) {
  const name = Object.keys(columns ?? {}).find((column) => ARTIST.test(column) && !/uri|\bids?\b|_id/i.test(column));
  return columns?.[name];
}

function finding({ outlier, title_live: marked, live_probability: chance }) {
  if (outlier) return marked ? chip("Marked live, seems studio", "bad") : chip("Seems live, unmarked", "bad");
  if (chance === null) return chip("Too few features");
  return marked && chip("Marked live");
}

function trackRow(track) {
  const chance = track.live_probability;
  const measure = chance !== null && html("div", { class: "measure" }, scale({ to: chance }), percent(chance));
  return row([named(track.name ?? String(track.id ?? "Untitled"), artistOf(track)), measure, finding(track)]);
}

export function outliers(tracks) {
  const liveFirst = tracks.toSorted((a, b) => (b.live_probability ?? -1) - (a.live_probability ?? -1));
  const unmarked = liveFirst.filter((track) => track.outlier && !track.title_live);
  const mismarked = liveFirst.filter((track) => track.outlier && track.title_live).reverse();
  return {
    summary: dotted(count(tracks.length, "track"), `${unmarked.length} may be live without saying so`),
    note: "A chance is for a library in which one track in twenty is live. Features miss many live tracks, so also look at the top of All.",
    kind: "outliers",
    heads: ["Track", "Chance that it is live", "Finding"],
    row: trackRow,
    selections: [
      { label: "Unmarked live", tracks: unmarked, empty: "No track seems live without saying so." },
      { label: "Mismarked", tracks: mismarked, empty: "No track that is marked live seems to be from a studio." },
      { label: "All", tracks: liveFirst },
    ],
  };
}
