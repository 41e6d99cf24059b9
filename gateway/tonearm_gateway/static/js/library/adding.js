// Adding files to the library, each with as much of its path as is known.

import { audioForm, call, withQuery } from "../common/api.js";
import { Batch } from "../common/batch.js";
import { byId } from "../common/dom.js";
import { pathOf } from "../common/folders.js";
import { isAbsolute, parsePath } from "../common/paths.js";
import { stem } from "../common/text.js";
import { libraryChanged } from "./tracks.js";

const endsIn = (path, tail) => `/${path.replaceAll("\\", "/")}`.endsWith(`/${tail}`);

/** `folder` may be the folder that was chosen, or the one that holds it. */
function fullPath(folder, file) {
  const [separator, parts] = [folder.at(-1), pathOf(file).split("/")];
  const isChosenFolder = parts.length > 1 && endsIn(folder, `${parts[0]}/`);
  return folder + parts.slice(isChosenFolder ? 1 : 0).join(separator);
}

/** The full path takes the place of a partial one from before. */
async function addWithFolder(file, folder) {
  const path = fullPath(folder, file);
  const track = await call("POST", "/v1/tracks", { body: audioForm(file, { path }) });
  for (const partial of track.paths.filter((each) => !isAbsolute(each) && endsIn(path, each))) {
    await call("DELETE", withQuery(`/v1/tracks/${track.id}/paths`, { path: partial }));
  }
}

/** Two albums may each have a `Track 01.mp3`, so a partial path is never taken from the track that has it. */
async function addWithoutFolder(file) {
  const path = pathOf(file);
  const track = await call("POST", "/v1/tracks", { body: audioForm(file) });
  if (track.paths.some((each) => endsIn(each, path))) return `${path} was there already.`;
  const holders = await call("GET", withQuery("/v1/tracks", { folder: path, limit: 1 }));
  if (!holders.items.length) return call("POST", `/v1/tracks/${track.id}/paths`, { json: { path } });
  if (!track.title) await call("PATCH", `/v1/tracks/${track.id}`, { json: { title: stem(file.name) } });
  return `Another track has the path ${path}. Add this one with its folder to have it in playlists.`;
}

/** Returns the function that takes files. */
export function startAdding() {
  const input = byId("library-place");
  const send = (file, folder) => (folder ? addWithFolder(file, folder) : addWithoutFolder(file));
  const batch = new Batch(byId("library-status"), { doing: "Analysing", did: "Added", send, changed: libraryChanged });
  input.addEventListener("input", () => input.setCustomValidity(""));
  return (files) => {
    const place = parsePath(input.value, files[0]?.name);
    input.setCustomValidity(input.value.trim() && !place ? "Give the folder's full path, or leave this empty." : "");
    if (!input.reportValidity()) return;
    batch.add(files, place?.folder);
    input.value = ""; // or files from elsewhere would get this folder
  };
}
