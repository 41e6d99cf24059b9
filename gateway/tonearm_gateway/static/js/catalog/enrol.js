// Enrolling files.

import { audioForm, call } from "../common/api.js";
import { Batch } from "../common/batch.js";
import { byId } from "../common/dom.js";
import { pathOf } from "../common/folders.js";
import { count, dotted, stem } from "../common/text.js";
import { catalogChanged } from "./state.js";

const NAMELESS = /^(track|audio|untitled|unknown|\P{L})*$/iu;

/** A name that tells no song from another, such as `01 Track 01`, gets its folders too. */
function titleOf(file) {
  const [name, folders] = [stem(file.name), pathOf(file).split("/").slice(-3, -1)];
  return NAMELESS.test(name) && folders.length ? `${name} (from ${folders.join("/")})` : name;
}

/** With no title given or tagged, the file's name is the title. */
async function enrol(file, fields) {
  const post = (names) => call("POST", "/v1/songs", { body: audioForm(file, names) });
  const song = await post(fields).catch((error) => {
    if (fields.title || error.body?.code !== "invalid_input") throw error;
    return post({ ...fields, title: titleOf(file) });
  });
  if (song.note) return `${file.name}: ${song.note}`;
  return dotted(song.title, song.artist, song.movies.length && `in ${count(song.movies.length, "film")}`);
}

/** Returns the function that takes files. */
export function startEnrol() {
  const form = byId("enrol");
  const batch = new Batch(byId("enrol-status"), {
    doing: "Enrolling",
    did: "Enrolled",
    send: enrol,
    changed: catalogChanged,
  });
  const { title } = form.elements;
  form.addEventListener("submit", (event) => event.preventDefault());
  title.addEventListener("input", () => title.setCustomValidity(""));
  return (files) => {
    const clash = title.value && files.length > 1;
    title.setCustomValidity(clash ? "A title fits one file. Clear it to enrol several by their tags." : "");
    if (!title.reportValidity()) return;
    batch.add(files, Object.fromEntries(new FormData(form)));
    form.reset(); // or the next file would get these names
  };
}
