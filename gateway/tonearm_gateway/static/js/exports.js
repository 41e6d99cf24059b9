// Downloading the analysis in another tool's format.

import { audioForm, fetchBlob } from "./api.js";
import { byId } from "./dom.js";
import { save } from "./files.js";
import { Task } from "./task.js";
import { stem } from "./text.js";

const ABSOLUTE = /^(\/|\\\\|[a-z]:[\\/])/i;

/** Lets the export sheet work on this file until the signal aborts. */
export function offerExports(file, signal) {
  const [task, form, folder] = [new Task("export-status"), byId("exports"), byId("folder")];

  const download = ({ name: format, value: suffix }) =>
    task.run(async (signal) => {
      const query = new URLSearchParams({ format });
      if (["rekordbox", "traktor"].includes(format)) {
        // A browser never tells a page where a file lives.
        if (!ABSOLUTE.test(folder.value)) {
          folder.focus();
          throw new Error("Give the full path of the folder that holds this file, then press Enter.");
        }
        query.set("location", `${folder.value}/${file.name}`);
      }
      const options = { body: audioForm(file), signal, onUpload: task.uploading(file, "Exporting…") };
      save(await fetchBlob("POST", `/v1/analyze?${query}`, options), stem(file.name) + suffix);
      task.say("");
      form.hidePopover();
    });

  const submit = (event) => {
    event.preventDefault();
    download(event.submitter);
  };
  form.addEventListener("submit", submit, { signal });
  signal.addEventListener("abort", () => task.cancel());
}
