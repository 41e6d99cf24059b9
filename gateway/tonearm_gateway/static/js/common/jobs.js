// Long work, which the server does in the background.

import { audioForm, call, Problem } from "./api.js";
import { pause } from "./pause.js";

const POLL_SECONDS = 0.7;
const PASSING = [0, 429, 502, 503, 504]; // a job outlives a restart of the server

export async function createJob(kind, file, task, signal) {
  const onUpload = task.uploading(file, "Checking the file…");
  return (await call("POST", "/v1/jobs", { body: audioForm(file, { kind }), signal, onUpload })).id;
}

export const deleteJob = (id) => call("DELETE", `/v1/jobs/${id}`);

/** The job's result. Meanwhile the task shows its progress, under the words `doing`, and `waiting` is called. */
export async function followJob(id, doing, task, signal, waiting) {
  for (;;) {
    const job = await call("GET", `/v1/jobs/${id}`, { signal }).catch((error) => {
      if (!PASSING.includes(error.status)) throw error;
    });
    if (job?.status === "done") return job.result;
    if (job?.status === "failed") throw new Problem(job.error.status, job.error);
    if (job) waiting?.();
    if (job?.status === "running") task.progress(doing, job.progress);
    else task.progress(job ? "Waiting for its turn…" : "Waiting for the server…");
    await pause(POLL_SECONDS, signal);
  }
}
