// Telling music from the other files of a folder, and reading a folder that was dropped.

const MEDIA_SUFFIXES =
  "3gp aac ac3 aif aifc aiff amr ape asf au avi caf dff dsf dts flac flv m4a m4b m4v mka mkv mov mp2 mp3 mp4 mpc " +
  "mpeg mpg oga ogg ogv opus spx tak tta w64 wav webm wma wmv wv";

export const isMediaName = (name) => MEDIA_SUFFIXES.split(" ").includes(/\.(\w+)$/.exec(name)?.[1].toLowerCase());

/** From the folder that was chosen or dropped, which is all that a browser tells. */
export const pathOf = (file) => file.droppedPath || file.webkitRelativePath || file.name;

/** A file that was picked by itself is always tried. A folder's covers, playlists and hidden files are not. */
export function isWanted(file) {
  const parts = pathOf(file).split("/").slice(1);
  return !parts.length || (isMediaName(file.name) && !parts.some((part) => part.startsWith(".")));
}

/** Every file at or under a dropped entry. */
export async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, reject));
    return [Object.assign(file, { droppedPath: entry.fullPath.slice(1) })];
  }
  const [reader, files] = [entry.createReader(), []];
  for (;;) {
    const entries = await new Promise((resolve, reject) => reader.readEntries(resolve, reject)); // 100 at a time
    if (!entries.length) return files.flat();
    for (const each of entries) files.push(await filesUnder(each));
  }
}
