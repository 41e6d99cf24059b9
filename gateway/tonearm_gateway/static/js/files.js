// Files on their way in and out of the page.

import { byId, html } from "./dom.js";

const DOWNLOAD_MILLISECONDS = 60_000;

/** Calls `handle(files)` for files that are chosen with this input, or dropped on its view. */
export function onFiles(inputId, handle) {
  const input = byId(inputId);
  input.addEventListener("change", () => {
    const files = [...input.files];
    input.value = ""; // or the same file could not be chosen twice
    if (files.length) handle(files);
  });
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
  onDrag("drop", ({ dataTransfer: { files } }) => {
    highlight(false);
    const inputs = document.querySelectorAll("[data-view]:not([hidden]) input[type=file]");
    // Only the catalog has a second input, the one for tables.
    const input = /\.(csv|tsv)$/i.test(files[0]?.name) ? inputs[inputs.length - 1] : inputs[0];
    input.files = files;
    input.dispatchEvent(new Event("change"));
  });
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MILLISECONDS);
}
