// A track in the library's list, and a group of duplicates.

import { call } from "../common/api.js";
import { scale } from "../common/charts.js";
import { action, chip, facts, field, named } from "../common/controls.js";
import { fill, html } from "../common/dom.js";
import { openable } from "../common/paging.js";
import { openForm, openSheet } from "../common/sheet.js";
import { clock, count, dotted, genreName, keyName, stem } from "../common/text.js";
import { readings } from "../readings/cards.js";

const CLOSE_SIMILARITY = 0.5;
const NAMES = { title: "Title", artist: "Artist", album: "Album", isrc: "ISRC", spotify_id: "Spotify id or link" };

export const libraryChanged = () => document.dispatchEvent(new Event("librarychange"));

export const titleOf = (track) => track.title ?? stem(track.paths[0]?.split(/[\\/]/).at(-1) ?? "Untitled");

const encoding = ({ codec, bit_rate: rate }) => dotted(codec, rate && `${Math.round(rate / 1000)} kbit/s`);

function editTrack(track) {
  const fields = Object.entries(NAMES).map(([name, label]) => field(label, name, track[name]));
  const content = [html("p", {}, "The file and its tags stay as they are."), fields];
  openForm("Edit the track", [content, html("button", { class: "primary" }, "Save")], async (data) => {
    const json = Object.fromEntries([...data].filter(([name, value]) => value !== (track[name] ?? "")));
    await call("PATCH", `/v1/tracks/${track.id}`, { json });
    libraryChanged();
  });
}

function showAnalysis(track) {
  const sheet = openSheet(titleOf(track), ({ task }) => {
    const cards = html("div", { class: "readings" });
    task.run(async (signal) => {
      const { analysis } = await call("GET", `/v1/tracks/${track.id}`, { signal });
      fill(cards, readings(analysis, signal));
    });
    return cards;
  });
  sheet.classList.add("wide");
}

function likeness({ similarity }) {
  return chip(`${Math.max(0, similarity).toFixed(2)} alike`, similarity >= CLOSE_SIMILARITY ? "good" : "");
}

function measures({ tempo, camelot, energy, duration }) {
  return html(
    "div",
    { class: "measures" },
    html("span", {}, tempo && `${Math.round(tempo)} BPM`),
    html("span", {}, camelot),
    html("span", { title: "Energy" }, energy !== null && scale({ to: energy })),
    html("span", {}, clock(duration)),
  );
}

/** `findLike(track, mix)` lists what is similar to it, or what mixes with it. */
export function trackEntry(track, findLike) {
  const style = track.subgenre ?? (track.genre && genreName(track.genre));
  const summary = [
    named(titleOf(track), dotted(track.artist, style, track.mood, track.live && "live")),
    "similarity" in track && likeness(track),
    measures(track),
  ];
  return openable(summary, (task) => {
    const remove = () => {
      if (!confirm(`Remove “${titleOf(track)}” from the library? Its file stays.`)) return;
      task.run(() => call("DELETE", `/v1/tracks/${track.id}`).then(libraryChanged));
    };
    const buttons = [
      action("Similar tracks", () => findLike(track, false)),
      action("What mixes", () => findLike(track, true)),
      action("Analysis", () => showAnalysis(track)),
      action("Edit", () => editTrack(track)),
      action("Remove", remove),
    ];
    const details = [
      ["Album", dotted(track.album, track.year)],
      ["Key", track.key && keyName(track.key)],
      ["Energy", track.energy?.toFixed(2)],
      ["Danceability", track.danceability?.toFixed(2)],
      ["File", encoding(track)],
      ...track.paths.map((path) => ["Path", path]),
    ];
    return [facts(details), html("div", { class: "row" }, buttons)];
  });
}

export function copiesEntry({ tracks }) {
  const files = tracks.flatMap((track) =>
    (track.paths.length ? track.paths : [titleOf(track)]).map((path) => [path, track]),
  );
  const line = ([path, track], index) => {
    const verdict = index === 0 ? chip("Best copy", "good") : track === files[index - 1][1] && chip("Identical");
    return html("li", {}, named(path, dotted(encoding(track), clock(track.duration))), verdict);
  };
  const heading = named(titleOf(tracks[0]), dotted(tracks[0].artist, count(files.length, "file")));
  return html("li", { class: "copies" }, heading, html("ul", { class: "parts" }, files.map(line)));
}
