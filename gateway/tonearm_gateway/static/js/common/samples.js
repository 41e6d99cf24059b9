// The recordings that ship with Tonearm.

import { audioForm, call, fetchBlob } from "./api.js";

export const listSamples = () => call("GET", "/static/samples.json");

export async function sampleFile({ url }, signal) {
  return new File([await fetchBlob("GET", url, { signal })], url.split("/").pop(), { type: "audio/mpeg" });
}

/** Adds the samples and their films to the catalog. Doing it twice changes nothing. */
export async function enrolSamples(onProgress) {
  await call("POST", "/v1/catalog/import", { body: await fetchBlob("GET", "/static/samples.csv") });
  const samples = await listSamples();
  for (const [done, sample] of samples.entries()) {
    onProgress(done / samples.length);
    const { title, artist } = sample;
    await call("POST", "/v1/songs", { body: audioForm(await sampleFile(sample), { title, artist }) });
  }
  return samples;
}
