// Calls to the gateway. XMLHttpRequest, as fetch cannot report an upload's progress.

import { isReadable } from "./files.js";
import { askForKey, storedKey } from "./key.js";

/** An RFC 9457 problem. A status of 0 is a server that could not be reached. */
export class Problem extends Error {
  constructor(status, body) {
    super(body.detail ?? `The server answered with status ${status}.`);
    this.status = status;
    this.body = body;
  }
}

/** A browser reports a file that it can no longer read in the same way as a server that is away. */
async function whyUnsent(body) {
  const file = body instanceof FormData ? body.get("audio") : body;
  if (file instanceof File && !(await isReadable(file))) {
    return new Error(`${file.name} has been moved, renamed or changed since you chose it. Choose it again.`);
  }
  return new Problem(0, { detail: "The server cannot be reached. Is Tonearm running?" });
}

function send(method, path, key, { body, json, headers = {}, signal, onUpload }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, path);
    request.responseType = "blob"; // so that a download keeps its bytes
    if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
    if (json) request.setRequestHeader("Content-Type", "application/json");
    for (const [name, value] of Object.entries(headers)) request.setRequestHeader(name, value);
    if (onUpload) request.upload.onprogress = (event) => onUpload(event.loaded / event.total);
    request.onload = () => resolve(request);
    request.onerror = () => whyUnsent(body).then(reject);
    request.onabort = () => reject(signal.reason);
    signal?.addEventListener("abort", () => request.abort());
    request.send(json ? JSON.stringify(json) : body);
  });
}

/** The answer as a blob. If the server wants a key, asks for one and tries again. */
export async function fetchBlob(method, path, options = {}) {
  for (;;) {
    const key = storedKey();
    const { status, response } = await send(method, path, key, options);
    if (status < 300) return response;
    if (status === 401 && (key !== storedKey() || (await askForKey(Boolean(key))))) continue;
    throw new Problem(status, response.type.includes("json") ? JSON.parse(await response.text()) : {});
  }
}

export async function call(method, path, options = {}) {
  const text = await (await fetchBlob(method, path, options)).text();
  options.signal?.throwIfAborted();
  return text ? JSON.parse(text) : null;
}

/** A path with those of the parameters that have a value. */
export function withQuery(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value || value === 0);
  return given.length ? `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(given)}` : path;
}

export function audioForm(file, fields = {}) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  form.set("audio", file);
  return form;
}
