// Where a file lives on the user's computer. A browser never tells a page, so the user pastes it.

import { isMediaName } from "./folders.js";

const ABSOLUTE = /^(\/|\\\\|[a-z]:([\\/]|$))/i;
const QUOTED = /^["'“‘](.*)["'”’]$/;

export const isAbsolute = (path) => ABSOLUTE.test(path);

/** A path as a file manager, a terminal or an address bar copies it, made plain. */
function plain(text) {
  const path = text.trim().replace(QUOTED, "$1").trim();
  if (/^file:\//i.test(path)) {
    const { host, pathname } = new URL(path.replace(/%(?![0-9a-f]{2})|[#?]/gi, encodeURIComponent));
    return (host && `//${host}`) + decodeURIComponent(pathname).replace(/^\/(?=[a-z]:)/i, "");
  }
  return path.startsWith("/") ? path.replace(/\\(?=\W)/g, "") : path;
}

/** The `folder` of a pasted path, with a separator at its end, and a song's `name` if it has one. Null if relative. */
export function parsePath(text, knownName) {
  const path = plain(text);
  if (!isAbsolute(path)) return null;
  const separator = path.includes("\\") && !path.startsWith("/") ? "\\" : "/";
  const last = path.split(/[\\/]/).at(-1);
  if (last === knownName || isMediaName(last)) return { folder: path.slice(0, -last.length), name: last };
  return { folder: last ? path + separator : path };
}
