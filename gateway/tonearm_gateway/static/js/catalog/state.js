// The catalog's size, and what an empty one says for itself.

import { call } from "../common/api.js";
import { byId, fill, html } from "../common/dom.js";
import { enrolSamples } from "../common/samples.js";
import { Task } from "../common/task.js";
import { count, dotted } from "../common/text.js";

export const catalogChanged = () => document.dispatchEvent(new Event("catalogchange"));

function samplesAdded([sample]) {
  const audio = html("audio", { controls: "", preload: "none", src: sample.url, "aria-label": sample.title });
  const heading = html("h2", { tabindex: -1 }, "The samples are enrolled");
  const advice = [`Play ${sample.title} out loud, then let Tonearm `, html("a", { href: "#listen" }, "listen"), "."];
  return html("div", { class: "notice added" }, html("div", {}, heading, html("p", {}, advice)), audio);
}

function explainEmpty(slot) {
  const add = () =>
    task.run(async () => {
      const samples = await enrolSamples((done) => task.progress("Enrolling the samples…", done));
      fill(slot, samplesAdded(samples)).querySelector("h2").focus();
      catalogChanged();
    });
  const why =
    "Tonearm recognises only the recordings that you enrol. Add your own music in the catalog, or start with " +
    "the samples. They are renderings, so they will not match a film's own recording.";
  const status = html("div", { class: "status" });
  const words = html("div", {}, html("h2", {}, "No songs are enrolled yet"), html("p", {}, why), status);
  const button = html("button", { class: "primary", on: { click: add } }, "Enrol the samples");
  fill(slot, html("div", { class: "notice" }, words, button));
  const task = new Task(status);
}

async function refresh() {
  const { songs, movies, recordings } = await call("GET", "/v1/catalog");
  const enrolled = `${count(recordings, "recording")} enrolled`;
  byId("catalog-summary").textContent = dotted(count(songs, "song"), count(movies, "film"), enrolled);
  document.querySelectorAll("[data-empty-catalog]").forEach((slot) => {
    const explained = slot.querySelector(".notice:not(.added)");
    if (recordings) explained?.remove();
    else if (!explained) explainEmpty(slot);
  });
}

export function startCatalogState() {
  const update = () => refresh().catch((error) => (byId("catalog-summary").textContent = error.message));
  document.addEventListener("catalogchange", update);
  document.addEventListener("viewchange", update);
}
