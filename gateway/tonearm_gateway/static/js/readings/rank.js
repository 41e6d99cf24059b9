// A chart rank with its interval and reasons, for a card or a row of a schedule.

import { call } from "../common/api.js";
import { scale } from "../common/charts.js";
import { action } from "../common/controls.js";
import { fill, html } from "../common/dom.js";
import { Task } from "../common/task.js";
import { explain } from "../common/text.js";
import { figure, line, unknown } from "./parts.js";

const REASONS_SHOWN = 3;
export const WORST_RANK = 10;
export const CHARTS = { hot100: "the Hot 100", zalo: "Zalo's chart" };

export const interval = ({ low, high }) => `${low.toFixed(1)} to ${high.toFixed(1)}`;

export function rankScale({ rank, low, high }, ...ends) {
  const along = (value) => (value - 1) / (WORST_RANK - 1);
  return scale({ from: along(low), to: along(high), point: along(rank) }, ...ends);
}

export function reasonLines({ reasons }) {
  const why = (words, sign) => {
    const topics = reasons.slice(0, REASONS_SHOWN).filter(({ effect }) => Math.sign(effect) === sign);
    return topics.length > 0 && line(`${words}: ${topics.map(({ feature }) => feature).join(", ")}`);
  };
  return [why("In its favour", -1), why("Against it", 1)];
}

export const isOutOfMarket = (ranking) => ranking?.tracks[0].reason === "out_of_market";

/** The ranking of a track whose artist no chart knows, were it to enter the Hot 100. */
export function rankAsNewcomer({ tracks: [{ title, artist_name }] }, signal) {
  const json = { tracks: [{ title: title ?? "", artist_name }] };
  return call("POST", "/v1/hits/rank?model=hot100", { json, signal });
}

function offerNewcomer(ranking) {
  const status = html("div", { class: "status" });
  const task = new Task(status);
  const ask = () => task.run(async (signal) => fill(body, rank(await rankAsNewcomer(ranking, signal))).focus());
  const offer = html("div", { class: "chips" }, action("Rank it as a newcomer", ask));
  const body = html("div", { class: "lines", tabindex: -1 }, unknown(explain("out_of_market")), status, offer);
  return body;
}

export function rank(ranking) {
  const [track] = ranking.tracks;
  if (isOutOfMarket(ranking)) return offerNewcomer(ranking);
  if (track.rank === null) return unknown(explain(track.reason));
  const chart = CHARTS[track.chart] ?? track.chart;
  return [
    figure(track.rank.toFixed(1), `of ${WORST_RANK}`),
    line(`80% likely from ${interval(track)}`),
    line(`If it enters ${chart}${track.known_artist ? "" : ", as a newcomer"}`),
    reasonLines(track),
    rankScale(track, "1, best", String(WORST_RANK)),
  ];
}
