// The Scan view: a job's progress, then its cue sheet.

import { byId, fill } from "../common/dom.js";
import { onFiles, onlyOne } from "../common/dropping.js";
import { createJob, deleteJob, followJob } from "../common/jobs.js";
import { Task } from "../common/task.js";
import { explain } from "../common/text.js";
import { cueSheet } from "./cue-sheet.js";
import { remember, startHistory } from "./history.js";

const STORED = "tonearm.scan";

export function startScan() {
  const [task, cancel, cues] = [new Task(byId("scan-status")), byId("scan-cancel"), byId("cues")];
  const stored = () => JSON.parse(sessionStorage.getItem(STORED)); // the scan on show
  let running; // the scan that Cancel deletes; none while a file is still on its way

  const offerCancel = () => (cancel.hidden = false);

  function show(sheet) {
    fill(cues, sheet);
    cues.parentElement.classList.toggle("in-use", Boolean(sheet));
    cues.querySelector("h2")?.focus();
  }

  async function finish(scan, signal) {
    const sheet = await followJob(scan.id, `Scanning ${scan.name}…`, task, signal, offerCancel).catch((error) => {
      if (error.status === 404) sessionStorage.removeItem(STORED); // it has expired
      throw error;
    });
    const nothing = sheet.reason ? explain(sheet.reason) : `No enrolled song plays in ${scan.name}.`;
    task.say(sheet.cues.length ? "" : nothing);
    if (sheet.cues.length || sheet.unidentified.length) show(cueSheet(scan.id, scan.name, sheet));
  }

  // The scan on show stays until the server has accepted the next, and is then among the earlier ones.
  const follow = (obtain) =>
    task.run(async (signal) => {
      [running, cancel.hidden] = [null, true];
      try {
        running = await obtain(signal);
        sessionStorage.setItem(STORED, JSON.stringify(running));
        show(null);
        refreshHistory();
        await finish(running, signal);
      } finally {
        if (!signal.aborted) cancel.hidden = true;
        refreshHistory();
      }
    });

  const remove = (scan, words) =>
    task.run(async () => {
      cancel.hidden = true;
      if (scan) await deleteJob(scan.id);
      if (scan && scan.id === stored()?.id) {
        sessionStorage.removeItem(STORED);
        show(null);
      }
      task.say(words);
      await refreshHistory();
    });

  const removeOther = ({ id }) => deleteJob(id).then(refreshHistory, (error) => task.fail(error.message));

  const refreshHistory = startHistory({
    open: (scan) => follow(() => scan),
    // Deleting another scan leaves this one's upload or progress alone.
    remove: (scan) =>
      scan.id === stored()?.id ? remove(scan, `The scan of ${scan.name} is deleted.`) : removeOther(scan),
  });
  async function upload(file, signal) {
    offerCancel();
    const id = await createJob("scan", file, task, signal);
    remember(id);
    return { id, name: file.name };
  }

  onFiles(byId("scan-file"), (files) => follow((signal) => upload(onlyOne(files), signal)));
  cancel.addEventListener("click", () => remove(running, "The scan is cancelled."));
  if (stored()) follow(stored);
}
