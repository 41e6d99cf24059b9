// Playing the analysed file: play and pause, position, zoom.

import { byId } from "./dom.js";
import { envelopeOf } from "./envelope.js";
import { clock } from "./text.js";
import { createWaveform } from "./waveform.js";

const MAX_PIXELS_PER_SECOND = 150;
const HINT = "Click a section to play it. Sections that sound alike share a colour, and thin lines mark bars.";
const UNDRAWN = "The browser cannot draw a file of this kind or length, but the sections and bars are in place.";
const UNPLAYABLE = "The browser cannot play this kind of file, but the sections and bars are in place.";

function connectZoom(surfer, duration, signal) {
  const [zoomIn, zoomOut] = [byId("zoom-in"), byId("zoom-out")];
  let factor = 1;
  const zoom = (by) => {
    factor *= by;
    const pixelsPerSecond = (factor * surfer.getWidth()) / duration;
    if (by !== 1) surfer.zoom(factor > 1 ? pixelsPerSecond : 0);
    zoomOut.disabled = factor === 1;
    zoomIn.disabled = pixelsPerSecond >= MAX_PIXELS_PER_SECOND;
  };
  zoom(1);
  zoomIn.addEventListener("click", () => zoom(2), { signal });
  zoomOut.addEventListener("click", () => zoom(1 / 2), { signal });
}

function connectPosition(surfer, duration, signal) {
  const slider = byId("position");
  slider.max = duration;
  const show = (time) => {
    slider.value = time;
    slider.ariaValueText = clock(time);
    byId("clock").textContent = `${clock(time)} / ${clock(duration)}`;
  };
  show(0);
  surfer.on("timeupdate", show);
  slider.addEventListener("input", () => surfer.setTime(slider.valueAsNumber), { signal });
}

/** Shows the file in the deck until the signal aborts. */
export async function showPlayer(file, { audio: { duration }, segments }, signal) {
  const [button, note] = [byId("play"), byId("deck-note")];
  // A play that a pause overtakes is rejected, and a real failure arrives as the "error" event.
  const attempt = (playing) => playing.catch(() => {});
  const surfer = createWaveform(byId("waveform"), duration, segments, (s) => attempt(surfer.play(s.start, s.end)));
  signal.addEventListener("abort", () => surfer.destroy());

  button.ariaLabel = "Play";
  button.disabled = false;
  note.textContent = segments?.sections.length ? HINT : "";
  button.addEventListener("click", () => attempt(surfer.playPause()), { signal });
  document.addEventListener("viewchange", () => surfer.pause(), { signal });
  surfer.on("play", () => (button.ariaLabel = "Pause"));
  surfer.on("pause", () => (button.ariaLabel = "Play"));
  surfer.on("error", () => {
    button.disabled = true;
    note.textContent = UNPLAYABLE;
  });
  connectPosition(surfer, duration, signal);

  const levels = await envelopeOf(file, duration);
  signal.throwIfAborted();
  if (!levels) note.textContent = UNDRAWN;
  await surfer.loadBlob(file, [levels ?? [0]], duration);
  connectZoom(surfer, duration, signal);
}
