// Saving the tracks that are listed as a playlist.

import { fetchBlob, withQuery } from "../common/api.js";
import { checkbox, field, formatOptions } from "../common/controls.js";
import { html } from "../common/dom.js";
import { save, saveCsv } from "../common/files.js";
import { openForm } from "../common/sheet.js";

const FORMATS = {
  m3u8: { suffix: ".m3u8", label: "M3U8", note: "For music players" },
  rekordbox: { suffix: ".xml", label: "Rekordbox XML", note: "With beat grids, keys and cues" },
  traktor: { suffix: ".nml", label: "Traktor NML", note: "With beat grids, keys and cues" },
  csv: { suffix: ".csv", label: "CSV", note: "Every value of every track" },
};
const PARTIAL_PATHS =
  "Some tracks were added without their folder. Save an M3U8 beside the files or the folder that you added. " +
  "For Rekordbox and Traktor, add them again with their folder.";

/** `path` is the list's export route with its filters. */
export function openPlaylist(path, name, hasPartialPaths) {
  const content = [
    field("Name", "name", name, { required: true }),
    checkbox("Order it so that key, tempo and energy flow", "order", "mix"),
    hasPartialPaths && html("p", { class: "notice" }, PARTIAL_PATHS),
    formatOptions(FORMATS),
  ];
  openForm("Save a playlist", content, async (data, { submitter: { value: format }, task, signal }) => {
    task.progress("Writing the playlist…");
    const blob = await fetchBlob("GET", withQuery(path, { format, ...Object.fromEntries(data) }), { signal });
    await (format === "csv" ? saveCsv : save)(blob, data.get("name") + FORMATS[format].suffix);
  });
}
