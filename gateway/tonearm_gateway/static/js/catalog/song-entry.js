// A song in the catalog's list, with its details, recordings and films.

import { call } from "../common/api.js";
import { action, chip, facts, named } from "../common/controls.js";
import { html } from "../common/dom.js";
import { openable } from "../common/paging.js";
import { count, dotted } from "../common/text.js";
import { filmsOf } from "./films.js";
import { DETAILS, editSong, linkFilm, mergeSong, recordingName, splitSong } from "./song-sheets.js";
import { catalogChanged } from "./state.js";

const HASH_CHARACTERS = 12;

function details(song) {
  const aliases = song.aliases.map(({ title, artist }) => (artist ? `${title}, by ${artist}` : title)).join("; ");
  return facts([...Object.entries(DETAILS).map(([name, label]) => [label, song[name]]), ["Also known as", aliases]]);
}

function inside(song, task) {
  const remove = (question, path) => {
    if (confirm(question)) task.run(() => call("DELETE", `/v1/songs/${song.id}${path}`).then(catalogChanged));
  };
  const recordingLine = (recording, index) => {
    const [name, hash] = [recordingName(recording, index), recording.sha256?.slice(0, HASH_CHARACTERS)];
    const forget = () => remove("Delete this recording's fingerprint? The song stays.", `/recordings/${recording.id}`);
    return html("li", {}, named(name, hash && `From the file with SHA-256 ${hash}…`), action("Delete", forget, name));
  };
  const buttons = [
    action("Edit song", () => editSong(song)),
    action("Link a film", () => linkFilm(song)),
    song.recordings.length > 1 && action("Split", () => splitSong(song)),
    action("Merge", () => mergeSong(song)),
    action("Delete song", () => remove(`Delete “${song.title}” and its fingerprints? Its films stay.`, "")),
  ];
  return [
    details(song),
    filmsOf(song, song, true),
    html("ul", { class: "parts" }, song.recordings.map(recordingLine)),
    html("div", { class: "row" }, buttons),
  ];
}

export function songEntry(song) {
  const films = song.movies.length > 2 ? count(song.movies.length, "film") : song.movies.map((m) => m.title).join(", ");
  const summary = [
    named(song.title, dotted(song.artist, films)),
    song.recordings.length > 0 && chip("Enrolled", "good"),
  ];
  return openable(summary, (task) => inside(song, task));
}
