// Files on their way in and out of the page.

import { html } from "./dom.js";

const DOWNLOAD_MILLISECONDS = 60_000;
const MAX_HELD_BYTES = 200e6;

/** Calls `handle(files)` for the files that are chosen with this input. */
export function onChosen(input, handle) {
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = ""; // or the same file could not be chosen twice
    if (files.length) handle(files);
  });
}

export function isReadable(file) {
  const start = file.slice(0, 1).arrayBuffer();
  return start.then(Boolean, () => false);
}

/** A copy in memory, which can be played and sent again after the file is renamed. A large one stays on its disk. */
export async function held(file) {
  if (file.size > MAX_HELD_BYTES) return file;
  return new File([await file.arrayBuffer()], file.name, { type: file.type });
}

/** A CSV file gets a byte-order mark, without which Excel garbles accents. */
export async function saveCsv(blob, name) {
  save(new Blob(["\ufeff", await blob.text()], { type: "text/csv" }), name); // `text()` drops a mark that is there
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}
