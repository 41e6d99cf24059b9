// The catalog as a table, in and out.

import { fetchBlob } from "../common/api.js";
import { byId } from "../common/dom.js";
import { onlyOne } from "../common/dropping.js";
import { save } from "../common/files.js";
import { TableUpload } from "../common/table-upload.js";
import { Task } from "../common/task.js";
import { count, listed } from "../common/text.js";
import { catalogChanged } from "./state.js";

const MAX_LISTED_ROWS = 1000; // by the server

const byRow = (notes) => notes.map(({ row, detail }) => `Row ${row}: ${detail}`);

function report(added) {
  const parts = [count(added.songs_added, "song"), count(added.movies_added, "film"), count(added.links_added, "link")];
  const unlisted = added.merged + added.ignored + added.ambiguous - added.notes.length;
  const notes = [
    added.songs_updated && `Completed ${count(added.songs_updated, "song")}.`,
    added.movies_updated && `Completed ${count(added.movies_updated, "film")}.`,
    added.links_confirmed && `Confirmed ${count(added.links_confirmed, "link")} of the starter list.`,
    added.ignored_columns.length && `Columns not read: ${added.ignored_columns.join(", ")}.`,
    ...byRow(added.notes),
    unlisted > 0 && `And ${count(unlisted, "more note")}.`,
  ];
  return [`Added ${listed(parts)}.`, notes.filter(Boolean)];
}

async function importTable(file, task, signal) {
  const onUpload = task.uploading(file, "Importing…");
  try {
    const answer = await new TableUpload(file).send("/v1/catalog/import", { signal, onUpload });
    task.say(...report(JSON.parse(await answer.text())));
    catalogChanged();
  } catch (error) {
    const rows = error.body?.rows;
    if (!rows) throw error;
    const number = `${rows.length >= MAX_LISTED_ROWS ? "at least " : ""}${count(rows.length, "fault")}`;
    task.fail(`Nothing was imported, as the table has ${number}.`, byRow(rows));
  }
}

/** Returns the function that takes files. */
export function startImport() {
  const task = new Task(byId("import-status"));
  byId("catalog-export").addEventListener("click", () =>
    task.run(async (signal) => save(await fetchBlob("GET", "/v1/catalog/export", { signal }), "catalog.csv")),
  );
  return (files) => task.run((signal) => importTable(onlyOne(files), task, signal));
}
