// Files and folders that are dropped anywhere on the page go to the view on show.

import { onChosen } from "./files.js";
import { filesUnder } from "./folders.js";
import { closeSheets } from "./sheet.js";

/** Calls `handle(files, target)` for a drop on the view that holds this element. */
export function onDropped(element, handle) {
  const view = element.closest("[data-view]");
  view.addEventListener("filesdropped", ({ detail }) => handle(detail.files, detail.target));
}

/** Calls `handle(files)` for files that are chosen with this input, or dropped on its view. */
export function onFiles(input, handle) {
  onChosen(input, handle);
  onDropped(input, handle);
}

export function onlyOne(files) {
  if (files.length !== 1) throw new Error(`This takes one file at a time, and that was ${files.length}.`);
  return files[0];
}

function read(item) {
  const entry = item.webkitGetAsEntry();
  return entry?.isDirectory ? filesUnder(entry) : item.getAsFile();
}

export function startDropping() {
  const highlight = (on) => document.body.classList.toggle("dragging", on);
  const onDrag = (type, handle) =>
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      handle(event);
    });
  onDrag("dragover", () => highlight(true));
  onDrag("dragleave", () => highlight(false));
  onDrag("drop", async ({ dataTransfer, target }) => {
    highlight(false);
    closeSheets();
    const view = document.querySelector("[data-view]:not([hidden])");
    const items = [...dataTransfer.items].filter(({ kind }) => kind === "file");
    const files = (await Promise.all(items.map(read))).flat();
    view.dispatchEvent(new CustomEvent("filesdropped", { detail: { files, target } }));
  });
}
