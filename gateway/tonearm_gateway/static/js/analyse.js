// The Analyse view: from a file or a sample to its waveform and readings.

import { audioForm, call } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { offerExports } from "./exports.js";
import { onFiles } from "./files.js";
import { createJob, deleteJob, followJob } from "./jobs.js";
import { colourOf } from "./palette.js";
import { showPlayer } from "./player.js";
import { readings } from "./readings.js";
import { listSamples, sampleFile } from "./samples.js";
import { Task } from "./task.js";
import { clock, dotted, stem } from "./text.js";

const TOO_LONG = [413, 504]; // for a direct request; a job has wider limits

async function analyseAsJob(file, doing, task, signal) {
  const id = await createJob("analyze", file, task, signal);
  return followJob(id, doing, task, signal).finally(() => deleteJob(id));
}

function show(file, analysis) {
  const { tags, duration, skipped } = analysis.audio;
  const damage = skipped.length > 0 && `damaged at ${clock(skipped[0].at)}`;
  byId("track-title").textContent = tags.title ?? stem(file.name);
  byId("track-facts").textContent = dotted(tags.artist, clock(duration), damage);
  fill(byId("readings"), readings(analysis));
  byId("analysis").hidden = false;
  byId("analysis").parentElement.classList.add("in-use");
  byId("track-title").focus();
}

export async function startAnalyse() {
  const task = new Task("analyse-status");
  const analyse = (obtain) =>
    task.run(async (signal) => {
      byId("analysis").hidden = true;
      const file = await obtain(signal);
      const doing = `Analysing ${file.name}…`;
      const options = { body: audioForm(file), signal, onUpload: task.uploading(file, doing) };
      byId("export-open").hidden = false;
      const analysis = await call("POST", "/v1/analyze", options).catch((error) => {
        if (!TOO_LONG.includes(error.status)) throw error;
        byId("export-open").hidden = true; // exports are direct requests
        return analyseAsJob(file, doing, task, signal);
      });
      task.say("");
      show(file, analysis);
      offerExports(file, signal);
      await showPlayer(file, analysis, signal);
    });

  const sampleButton = (sample, index) =>
    html(
      "button",
      { vars: { colour: colourOf(index) }, on: { click: () => analyse((signal) => sampleFile(sample, signal)) } },
      html("i", { class: "disc" }),
      html("span", {}, html("strong", {}, sample.title), html("small", {}, sample.artist)),
    );

  onFiles("analyse-file", ([file]) => analyse(() => file));
  fill(byId("samples"), (await listSamples()).map(sampleButton));
}
