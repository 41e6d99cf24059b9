// The Tables view: chart ranks for a release schedule, and unmarked live tracks in a playlist.

import { fetchBlob, withQuery } from "../common/api.js";
import { byId, fill } from "../common/dom.js";
import { onDropped, onlyOne } from "../common/dropping.js";
import { held, onChosen, saveCsv } from "../common/files.js";
import { TableUpload } from "../common/table-upload.js";
import { Task } from "../common/task.js";
import { stem } from "../common/text.js";
import { outliers } from "./outliers.js";
import { ranks } from "./ranks.js";
import { report } from "./report.js";

const PEEK_BYTES = 4096;
const QUESTIONS = {
  ranks: { describe: ranks, path: () => withQuery("/v1/hits/rank", { model: byId("chart").value }) },
  live: { describe: outliers, path: () => "/v1/liveness/outliers?keep_columns=true" },
};

/** What to ask of a file that was dropped on neither box. */
async function guessQuestion(file) {
  return /spotify:track:|liveness|live_probability/i.test(await file.slice(0, PEEK_BYTES).text()) ? "live" : "ranks";
}

export function startTables() {
  const [task, result] = [new Task(byId("tables-status")), byId("table-report")];
  let schedule; // the upload whose ranks are on show

  async function ask(question, upload, signal) {
    const { file } = upload;
    const path = QUESTIONS[question].path();
    const answer = await upload.send(path, { signal, onUpload: task.uploading(file, `Reading ${file.name}…`) });
    const { tracks } = JSON.parse(await answer.text());
    signal.throwIfAborted();
    const download = () =>
      task.run(async (signal) => {
        const options = { signal, headers: { Accept: "text/csv" }, onUpload: task.uploading(file, "Saving…") };
        const csv = await upload.send(withQuery(path, { keep_columns: !path.includes("keep_columns") }), options);
        await saveCsv(csv, `${stem(file.name)}-${question}.csv`);
        task.say("");
      });
    task.say("");
    schedule = question === "ranks" && upload;
    result.parentElement.classList.add("in-use");
    fill(result, report(file.name, QUESTIONS[question].describe(tracks), download));
    result.querySelector("h2").focus();
  }

  const open = (question, obtain) =>
    task.run(async (signal) => {
      const file = await held(await obtain(signal));
      await ask(question ?? (await guessQuestion(file)), new TableUpload(file), signal);
    });

  const example = async (signal) =>
    new File([await fetchBlob("GET", "/static/schedule.csv", { signal })], "example.csv");
  for (const input of document.querySelectorAll("[data-question] input")) {
    onChosen(input, ([file]) => open(input.parentElement.dataset.question, () => file));
  }
  onDropped(result, (files, target) =>
    open(target.closest?.("[data-question]")?.dataset.question, () => onlyOne(files)),
  );
  byId("example-schedule").addEventListener("click", () => open("ranks", example));
  byId("chart").addEventListener("change", () => schedule && task.run((signal) => ask("ranks", schedule, signal)));
}
