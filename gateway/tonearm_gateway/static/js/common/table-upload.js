// Sending a table. Where the server will not guess its encoding or its order of dates, the user is asked.

import { fetchBlob, withQuery } from "./api.js";
import { choose } from "./sheet.js";
import { suffix } from "./text.js";

const CHARSETS = {
  "windows-1252": "Western European",
  "windows-1250": "Central European",
  "windows-1251": "Cyrillic",
  "windows-1253": "Greek",
  "windows-1254": "Turkish",
  "windows-1255": "Hebrew",
  "windows-1256": "Arabic",
  "windows-1257": "Baltic",
  "windows-1258": "Vietnamese",
  "windows-874": "Thai",
  shift_jis: "Japanese",
  gb18030: "Simplified Chinese",
  big5: "Traditional Chinese",
  "euc-kr": "Korean",
  macintosh: "Western European, from an old Mac",
};
const PREVIEW_CHARACTERS = 70;
const PREVIEW_LEAD = 20;

export const isTable = (file) => [".csv", ".tsv", ".txt", ".xlsx", ".json"].includes(suffix(file.name));

/** The first words that are not plain ASCII, as this encoding reads them. Null if it cannot read the file. */
function preview(bytes, charset) {
  const text = new TextDecoder(charset).decode(bytes);
  if (text.includes("\ufffd")) return null;
  const first = text.search(/[^\0-\x7f]/);
  const start = Math.max(text.lastIndexOf("\n", first) + 1, first - PREVIEW_LEAD);
  return text.slice(start, start + PREVIEW_CHARACTERS).split(/[\r\n]/)[0];
}

async function askCharset(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (bytes.includes(0)) throw new Error(`${file.name} is not a table that Tonearm reads. Save it as CSV or .xlsx.`);
  const options = Object.entries(CHARSETS).map(([charset, name]) => [charset, name, preview(bytes, charset)]);
  const readable = options.filter(([, , words]) => words);
  const charset = await choose("Which of these reads right?", `${file.name} is not UTF-8 text.`, readable);
  if (!charset) throw new Error(`${file.name} is not UTF-8 text. Choose it again and pick its encoding.`);
  return charset;
}

const askDateOrder = () =>
  choose("Which comes first in the dates?", "The table does not show it.", [
    ["dmy", "The day", "03/04/2027 is 3 April"],
    ["mdy", "The month", "03/04/2027 is March 4"],
  ]);

/** A table, and what its user has said about it. */
export class TableUpload {
  #charset;
  #dateOrder;

  constructor(file) {
    this.file = file;
  }

  /** The answer as a blob. */
  async send(path, { headers, ...options }) {
    const type = suffix(this.file.name) === ".json" ? "application/json" : "text/csv"; // Windows calls CSV an Excel sheet
    for (;;) {
      const declared = { "Content-Type": this.#charset ? `${type}; charset=${this.#charset}` : type, ...headers };
      const address = withQuery(path, { date_order: this.#dateOrder });
      try {
        return await fetchBlob("POST", address, { body: this.file, headers: declared, ...options });
      } catch (error) {
        if (error.body?.code !== "invalid_table" || !(await this.#settle(error.message))) throw error;
      }
    }
  }

  /** Whether the user gave what the refusal asks for. */
  async #settle(refusal) {
    if (refusal.includes("charset=") && !this.#charset) return (this.#charset = await askCharset(this.file));
    if (refusal.includes("date_order") && !this.#dateOrder) return (this.#dateOrder = await askDateOrder());
    return false;
  }
}
