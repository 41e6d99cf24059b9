// Enrolling files, one after another. A bad file does not stop the rest.

import { audioForm, call } from "./api.js";
import { catalogChanged } from "./catalog-state.js";
import { byId } from "./dom.js";
import { onFiles } from "./files.js";
import { Task } from "./task.js";
import { count, dotted } from "./text.js";

const ABOUT_THE_FILE = [413, 415, 422];

async function enrolAll(files, fields, task) {
  const lines = [];
  let enrolled = 0;
  for (const [done, file] of files.entries()) {
    task.progress(`Enrolling ${file.name}…`, files.length > 1 ? done / files.length : undefined);
    try {
      const song = await call("POST", "/v1/songs", { body: audioForm(file, fields) });
      lines.push(dotted(song.title, song.artist, song.movies.length && `in ${count(song.movies.length, "film")}`));
      enrolled++;
    } catch (error) {
      lines.unshift(`${file.name}: ${error.message}`);
      if (!ABOUT_THE_FILE.includes(error.status)) break; // the others would fail the same way
    }
  }
  if (enrolled) catalogChanged();
  if (enrolled === files.length) task.say(`Enrolled ${count(enrolled, "file")}.`, lines);
  else task.fail(`Enrolled ${enrolled} of ${count(files.length, "file")}.`, lines);
}

export function startEnrol() {
  const [task, form] = [new Task("enrol-status"), byId("enrol")];
  let queue = Promise.resolve();
  form.addEventListener("submit", (event) => event.preventDefault());
  onFiles("enrol-files", (files) => {
    const fields = Object.fromEntries(new FormData(form));
    if (fields.title && files.length > 1) {
      return task.fail("A title fits one file. Clear it to enrol several by their tags.");
    }
    form.reset(); // or the next file would get these names
    queue = queue.then(() => enrolAll(files, fields, task));
  });
}
