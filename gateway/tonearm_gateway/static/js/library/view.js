// The Library view.

import { byId } from "../common/dom.js";
import { onFiles } from "../common/dropping.js";
import { onChosen } from "../common/files.js";
import { goTo } from "../common/navigation.js";
import { startAdding } from "./adding.js";
import { startBrowse } from "./browse.js";

/** Returns the function that adds files from another view. */
export function startLibrary() {
  const add = startAdding();
  startBrowse();
  onFiles(byId("library-files"), add);
  onChosen(byId("library-folder"), add);
  return (files) => goTo("library").then(() => add(files));
}
