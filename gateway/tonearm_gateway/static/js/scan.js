// The Scan view: a job's progress, then its cue sheet.

import { byId, fill, html } from "./dom.js";
import { onFiles } from "./files.js";
import { createJob, deleteJob, followJob } from "./jobs.js";
import { colourOf } from "./palette.js";
import { Task } from "./task.js";
import { clock, count, explain, percent } from "./text.js";

const STORED = "tonearm.scan";

function cueSheet(name, cues) {
  const songs = [...new Set(cues.map((cue) => cue.song.id))];
  const colour = (cue) => colourOf(songs.indexOf(cue.song.id));
  const last = cues.reduce((latest, cue) => Math.max(latest, cue.end), 0);
  const block = (cue) => html("i", { vars: { from: cue.start / last, to: cue.end / last, colour: colour(cue) } });
  const row = (cue) =>
    html(
      "tr",
      { vars: { colour: colour(cue) } },
      html("td", {}, `${clock(cue.start)}–${clock(cue.end)}`),
      html("td", {}, html("strong", {}, cue.song.title), html("span", {}, cue.song.artist)),
      html("td", {}, cue.movies.map((movie) => movie.title).join(", ")),
      html("td", {}, percent(cue.confidence)),
    );
  const heads = ["Time", "Song", "Films", "Sure"].map((head) => html("th", { scope: "col" }, head));
  return html(
    "div",
    { class: "card stack" },
    html("h2", {}, name),
    html("div", { class: "timeline", "aria-hidden": true }, cues.map(block)),
    html("table", { class: "cues" }, html("thead", {}, html("tr", {}, heads)), html("tbody", {}, cues.map(row))),
  );
}

export function startScan() {
  const [task, cancel] = [new Task("scan-status"), byId("scan-cancel")];
  const stored = () => JSON.parse(sessionStorage.getItem(STORED));

  async function forget() {
    const job = stored();
    sessionStorage.removeItem(STORED);
    fill(byId("cues"));
    if (job) await deleteJob(job.id);
  }

  const follow = (obtain) =>
    task.run(async (signal) => {
      cancel.hidden = false;
      try {
        const { id, name } = await obtain(signal);
        sessionStorage.setItem(STORED, JSON.stringify({ id, name }));
        const { cues, reason } = await followJob(id, `Scanning ${name}…`, task, signal);
        if (!cues.length) return task.say(reason ? explain(reason) : `No enrolled song plays in ${name}.`);
        task.say(`Found ${count(cues.length, "cue")}.`);
        fill(byId("cues"), cueSheet(name, cues));
      } catch (error) {
        if (error.status === 404) sessionStorage.removeItem(STORED); // it has expired
        throw error;
      } finally {
        if (!signal.aborted) cancel.hidden = true;
      }
    });

  onFiles("scan-file", ([file]) =>
    follow(async (signal) => {
      await forget();
      return { id: await createJob("scan", file, task, signal), name: file.name };
    }),
  );
  cancel.addEventListener("click", () =>
    task.run(async () => {
      cancel.hidden = true;
      await forget();
      task.say("The scan is cancelled.");
    }),
  );
  if (stored()) follow(stored);
}
