// A release schedule's chart ranks.

import { named, row } from "../common/controls.js";
import { html } from "../common/dom.js";
import { capital, count, dotted, explain } from "../common/text.js";
import { CHARTS, interval, rankScale, reasonLines, WORST_RANK } from "../readings/rank.js";

function rankRow(track) {
  const release = named(track.title ?? "Untitled", track.artist_name);
  if (track.rank === null) return row([release, "", "", html("p", {}, explain(track.reason))]);
  const history = track.matched_artists.length
    ? `by the history of ${track.matched_artists.join(", ")}`
    : "as a newcomer";
  const basis = html("small", {}, `${capital(CHARTS[track.chart] ?? track.chart)}, ${history}`);
  const range = [rankScale(track), html("small", {}, interval(track))];
  return row([release, html("span", { class: "figure" }, track.rank.toFixed(1)), range, [reasonLines(track), basis]]);
}

export function ranks(tracks) {
  const unranked = tracks.filter(({ rank }) => rank === null).length;
  const bestFirst = tracks.toSorted((a, b) => (a.rank ?? WORST_RANK + 1) - (b.rank ?? WORST_RANK + 1));
  return {
    summary: dotted(count(tracks.length, "release"), unranked > 0 && `${unranked} with no rank`),
    note: `Ranks run from 1, the best, to ${WORST_RANK}, and hold if a release charts. They rest on names and dates, not on the music.`,
    kind: "ranks",
    heads: ["Release", "Rank", "80% likely", "Why"],
    row: rankRow,
    selections: [
      { label: "Best first", tracks: bestFirst },
      { label: "As in the file", tracks },
    ],
  };
}
