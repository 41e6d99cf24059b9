// The catalog as a CSV file, in and out.

import { call, fetchBlob } from "./api.js";
import { catalogChanged } from "./catalog-state.js";
import { byId } from "./dom.js";
import { onFiles, save } from "./files.js";
import { Task } from "./task.js";
import { count } from "./text.js";

function report(added) {
  const parts = [count(added.songs_added, "song"), count(added.movies_added, "film"), count(added.links_added, "link")];
  const notes = [
    added.movies_updated && `Completed ${count(added.movies_updated, "film")}.`,
    added.ignored_columns.length && `Columns not read: ${added.ignored_columns.join(", ")}.`,
  ];
  return [`Added ${new Intl.ListFormat("en-GB").format(parts)}.`, notes.filter(Boolean)];
}

export function startImport() {
  const task = new Task("import-status");
  onFiles("import-file", ([file]) =>
    task.run(async (signal) => {
      const body = file.slice(0, file.size, "text/csv"); // Windows calls a CSV file an Excel sheet
      const onUpload = task.uploading(file, "Importing…");
      task.say(...report(await call("POST", "/v1/catalog/import", { body, signal, onUpload })));
      catalogChanged();
    }),
  );
  byId("catalog-export").addEventListener("click", () =>
    task.run(async (signal) => save(await fetchBlob("GET", "/v1/catalog/export", { signal }), "catalog.csv")),
  );
}
