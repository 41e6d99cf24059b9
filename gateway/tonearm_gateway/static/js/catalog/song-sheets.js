// The sheets that change a song: edit, link a film, split and merge.

import { call } from "../common/api.js";
import { button, checkbox, field } from "../common/controls.js";
import { html } from "../common/dom.js";
import { openForm } from "../common/sheet.js";
import { clock, dotted } from "../common/text.js";
import { editFilm } from "./film-entry.js";
import { link } from "./films.js";
import { FILMS, openPicker, SONGS } from "./picker.js";
import { catalogChanged } from "./state.js";

export const DETAILS = { composer: "Composer", publisher: "Publisher", album: "Album", isrc: "ISRC" };

export const recordingName = ({ duration }, index) => `Recording ${index + 1}, ${clock(duration)}`;

const group = (legend, boxes) => boxes.length > 0 && html("fieldset", {}, html("legend", {}, legend), boxes);

export function editSong(song) {
  const aliases = song.aliases.map(({ title, artist }, index) => checkbox(dotted(title, artist), "forget", index));
  const content = [
    field("Title", "title", song.title, { required: true }),
    field("Artist", "artist", song.artist),
    html(
      "div",
      { class: "pairs" },
      Object.entries(DETAILS).map(([name, label]) => field(label, name, song[name])),
    ),
    group("Other names to forget", aliases),
    html("button", { class: "primary" }, "Save"),
  ];
  openForm("Edit the song", content, async (data) => {
    const changed = [...data].filter(([name, value]) => name !== "forget" && value !== (song[name] ?? ""));
    const json = Object.fromEntries(changed);
    if (data.has("forget")) json.aliases = song.aliases.filter((_, i) => !data.getAll("forget").includes(String(i)));
    await call("PATCH", `/v1/songs/${song.id}`, { json });
    catalogChanged();
  });
}

export function linkFilm(song) {
  const pick = (movie) => link(movie, song);
  const footer = (input, close) =>
    button("Add a new film", () => {
      close();
      editFilm({ title: input.value }, pick);
    });
  openPicker(`A film with ${song.title}`, FILMS, { pick, footer });
}

export function splitSong(song) {
  const recordings = song.recordings.map((each, index) => checkbox(recordingName(each, index), "recordings", each.id));
  const movies = song.movies.map((movie) => checkbox(dotted(movie.title, movie.year), "movies", movie.id));
  const bySound = html("button", { value: "sound", formnovalidate: true }, "Split by sound");
  const content = [
    html("p", {}, "Tick what leaves for a new song, or let Tonearm make a song of each different sound."),
    group("Recordings", recordings),
    group("Films", movies),
    field("The new song's title", "title", song.title, { required: true }),
    field("Its artist", "artist", song.artist),
    html("div", { class: "row" }, html("button", { class: "primary" }, "Move to a new song"), bySound),
  ];
  openForm("Split the song", content, async (data, { submitter }) => {
    const ticked = (name) => data.getAll(name).map(Number);
    const leaving = { ...Object.fromEntries(data), recordings: ticked("recordings"), movies: ticked("movies") };
    const json = submitter === bySound ? {} : leaving;
    if (json.recordings?.length === 0) throw new Error("Tick the recordings that leave.");
    const { items } = await call("POST", `/v1/songs/${song.id}/split`, { json });
    if (items.length === 1) throw new Error("All its recordings sound the same, so nothing was split.");
    catalogChanged();
  });
}

export function mergeSong(song) {
  const pick = async (other) => {
    if (!confirm(`Make “${dotted(other.title, other.artist)}” part of “${song.title}”?`)) return;
    await call("POST", `/v1/songs/${song.id}/merge`, { json: { songs: [other.id] } });
    catalogChanged();
  };
  openPicker(`A song that is the same as ${song.title}`, SONGS, { pick, except: song.id, words: song.title });
}
