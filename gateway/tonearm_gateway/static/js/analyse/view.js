// The Analyse view: from a file or a sample to its waveform and readings.

import { audioForm, call } from "../common/api.js";
import { byId, fill, html } from "../common/dom.js";
import { onFiles, onlyOne } from "../common/dropping.js";
import { held } from "../common/files.js";
import { createJob, deleteJob, followJob } from "../common/jobs.js";
import { colourOf } from "../common/palette.js";
import { listSamples, sampleFile } from "../common/samples.js";
import { closeSheets } from "../common/sheet.js";
import { Task } from "../common/task.js";
import { clock, dotted, stem } from "../common/text.js";
import { readings } from "../readings/cards.js";
import { isOutOfMarket, rankAsNewcomer } from "../readings/rank.js";
import { openExports } from "./exports.js";
import { showPlayer } from "./player.js";

const TOO_LONG = [413, 504]; // for a direct request; a job has wider limits

const discard = (job) => job && deleteJob(job).catch(() => {}); // else it expires by itself

/** The `analysis`, and the `job` that holds it if it took one. */
async function analyse(file, task, signal) {
  const doing = `Analysing ${file.name}…`;
  try {
    const options = { body: audioForm(file), signal, onUpload: task.uploading(file, doing) };
    return { analysis: await call("POST", "/v1/analyze", options) };
  } catch (error) {
    if (!TOO_LONG.includes(error.status)) throw error;
  }
  const job = await createJob("analyze", file, task, signal);
  try {
    return { analysis: await followJob(job, doing, task, signal), job };
  } catch (error) {
    discard(job);
    throw error;
  }
}

/** Shows a track until the signal aborts. */
function show(track, signal) {
  const { file, analysis, job } = track;
  const { tags, duration, skipped } = analysis.audio;
  const damage = skipped.length > 0 && `damaged at ${clock(skipped[0].at)}`;
  byId("track-title").textContent = tags.title ?? stem(file.name);
  byId("track-facts").textContent = dotted(tags.artist, clock(duration), damage);
  fill(byId("readings"), readings(analysis, signal));
  byId("analysis").hidden = false;
  byId("analysis").parentElement.classList.add("in-use");
  byId("track-title").focus();
  byId("export-open").addEventListener("click", () => openExports(track), { signal });
  signal.addEventListener("abort", () => discard(job));
  showPlayer(file, analysis, signal);
}

/** `onSeveral(files)` takes over when more than one file is given. */
export async function startAnalyse(onSeveral) {
  const task = new Task(byId("analyse-status"));
  let shown = new AbortController();

  // The track on show stays until the next has been analysed, as that may turn out not to be audio.
  const open = (obtain, isSample) =>
    task.run(async (signal) => {
      const original = await obtain(signal);
      const file = await held(original);
      signal.throwIfAborted();
      const { analysis, job } = await analyse(file, task, signal);
      // No chart knows the samples' composers. For a user's file, the card offers this with a button.
      if (isSample && isOutOfMarket(analysis.hits)) analysis.hits = await rankAsNewcomer(analysis.hits, signal);
      task.say("");
      if (!byId("analysis").closest("[data-view]").hidden) closeSheets();
      shown.abort();
      shown = new AbortController();
      show({ file, original, analysis, job }, shown.signal);
    });

  const sampleButton = (sample, index) =>
    html(
      "button",
      { vars: { colour: colourOf(index) }, on: { click: () => open((signal) => sampleFile(sample, signal), true) } },
      html("i", { class: "disc" }),
      html("span", {}, html("strong", {}, sample.title), html("small", {}, sample.artist)),
    );

  onFiles(byId("analyse-file"), (files) => (files.length > 1 ? onSeveral(files) : open(() => onlyOne(files))));
  fill(byId("samples"), (await listSamples()).map(sampleButton));
}
