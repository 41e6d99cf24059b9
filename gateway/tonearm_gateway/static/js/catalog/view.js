// The Catalog view. Of the files that are dropped on it, tables are imported and the rest enrolled.

import { byId } from "../common/dom.js";
import { onDropped } from "../common/dropping.js";
import { onChosen } from "../common/files.js";
import { pathOf } from "../common/folders.js";
import { isTable } from "../common/table-upload.js";
import { startBrowse } from "./browse.js";
import { startEnrol } from "./enrol.js";
import { startImport } from "./import.js";
import { startCatalogState } from "./state.js";

export function startCatalog() {
  const [enrol, importTable] = [startEnrol(), startImport()];
  startBrowse();
  startCatalogState();
  onChosen(byId("enrol-files"), enrol);
  onChosen(byId("import-file"), importTable);
  onDropped(byId("enrol"), (files) => {
    const tables = files.filter((file) => isTable(file) && pathOf(file) === file.name); // not a folder's notes
    const others = files.filter((file) => !tables.includes(file));
    if (tables.length) importTable(tables);
    if (others.length || !files.length) enrol(others);
  });
}
