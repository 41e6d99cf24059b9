// Saving a scan as a cue sheet or a tracklist.

import { fetchBlob, withQuery } from "../common/api.js";
import { field, formatOptions } from "../common/controls.js";
import { html } from "../common/dom.js";
import { save } from "../common/files.js";
import { openForm } from "../common/sheet.js";
import { stem } from "../common/text.js";

const FORMATS = {
  xlsx: { suffix: ".xlsx", label: "Workbook", note: "A film's cue sheet, ready to print" },
  csv: { suffix: ".csv", label: "CSV", note: "The cue sheet with the scan's measurements" },
  cue: { suffix: ".cue", label: "Cue file", note: "A mix's tracks, for players and splitters" },
  tracklist: { suffix: ".txt", label: "Tracklist", note: "A line for each track" },
};

export function openCueExports(job, name, { timecode, frame_rate: rate }) {
  const start = {
    placeholder: timecode ?? "00:00:00:00",
    pattern: "\\d\\d:\\d\\d:\\d\\d[:;]\\d\\d",
    title: "As in 01:00:00:00",
  };
  const frames = { placeholder: Number(rate?.toFixed(3) ?? 25), type: "number", min: 1, step: "any" };
  const content = [
    formatOptions(FORMATS),
    html(
      "div",
      { class: "pairs" },
      field("Start timecode", "timecode", "", start),
      field("Frame rate", "frame_rate", "", frames),
    ),
  ];
  openForm("Save the cue sheet", content, async (data, { submitter: { value: format }, signal }) => {
    const path = withQuery(`/v1/jobs/${job}/export`, { format, location: name, ...Object.fromEntries(data) });
    save(await fetchBlob("GET", path, { signal }), stem(name) + FORMATS[format].suffix);
  });
}
