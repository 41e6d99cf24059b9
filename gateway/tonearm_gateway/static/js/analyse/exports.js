// Saving the analysis in another tool's format.

import { audioForm, fetchBlob, withQuery } from "../common/api.js";
import { field, formatOptions } from "../common/controls.js";
import { html } from "../common/dom.js";
import { isReadable, save } from "../common/files.js";
import { parsePath } from "../common/paths.js";
import { openForm } from "../common/sheet.js";
import { stem } from "../common/text.js";

const STORED_FOLDER = "tonearm.folder";
const FORMATS = {
  rekordbox: {
    suffix: ".xml",
    label: "Rekordbox XML",
    note: "Beat grid, key and a cue at each section",
    located: true,
  },
  traktor: { suffix: ".nml", label: "Traktor NML", note: "Beat grid, key and a cue at each section", located: true },
  audacity: { suffix: ".txt", label: "Audacity labels", note: "Sections and bar numbers" },
  jams: { suffix: ".jams", label: "JAMS", note: "Every answer, for research tools" },
  lab: { suffix: ".lab", label: "Lab file", note: "Sections, as mir_eval reads them" },
  spotify: { suffix: ".json", label: "Spotify audio analysis", note: "The object that Spotify's API gave" },
  "audio-features": { suffix: ".features.json", label: "Spotify audio features", note: "Energy, tempo and the rest" },
};

/** A field for the file's folder, and `locate()`, which gives the file's path from it, or null. */
function folderField(name, isMoved) {
  const label = "The file's folder, so that Rekordbox or Traktor can find it";
  const element = field(label, "folder", sessionStorage.getItem(STORED_FOLDER), { placeholder: "/Users/me/Music" });
  const [input, preview] = [element.lastChild, html("small", { role: "status" })];
  const locate = () => {
    const path = parsePath(input.value, name);
    // Another song's path only tells the folder, unless this one has a new name.
    return path && { folder: path.folder, location: path.folder + ((isMoved && path.name) || name) };
  };
  const explain = () => {
    const moved = isMoved ? "The file has been moved or renamed, so paste its full path. " : "";
    preview.textContent = moved + (locate() ? `They will look for ${locate().location}` : "");
  };
  input.addEventListener("input", explain);
  explain();
  return { element: html("div", {}, element, preview), input, locate };
}

export async function openExports({ file, original, job }) {
  const folder = folderField(file.name, !(await isReadable(original)));
  let wanted; // Enter in the folder's field presses the form's first button, so that one repeats the last choice
  const again = html("button", { hidden: true });

  async function download(_, { submitter, task, signal }) {
    wanted = submitter.value || wanted || "rekordbox";
    const place = FORMATS[wanted].located ? folder.locate() : {};
    if (!place) {
      folder.input.focus();
      throw new Error("Give the full path of the folder that holds this file, then press Enter.");
    }
    if (place.folder) sessionStorage.setItem(STORED_FOLDER, place.folder);
    const query = { format: wanted, location: place.location };
    const upload = () => ({ body: audioForm(file), signal, onUpload: task.uploading(file, "Exporting…") });
    const blob = job
      ? await fetchBlob("GET", withQuery(`/v1/jobs/${job}/export`, query), { signal })
      : await fetchBlob("POST", withQuery("/v1/export", query), upload());
    save(blob, stem(file.name) + FORMATS[wanted].suffix);
  }

  openForm("Export", [again, formatOptions(FORMATS), folder.element], download);
}
