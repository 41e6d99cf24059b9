// Playing the analysed file: play and pause, position, zoom and the click track.

import { byId } from "../common/dom.js";
import { clock } from "../common/text.js";
import { withClicks } from "./clicks.js";
import { envelopeOf } from "./decoding.js";
import { coloured, describeSections } from "./sections.js";
import { createWaveform } from "./waveform.js";

const MAX_PIXELS_PER_SECOND = 150;
const OVERRUN_SECONDS = 0.1;
const HINT = "Click a section to play it. Sections that sound alike share a colour, and thin lines mark bars.";
const UNDRAWN = "The browser cannot draw a file of this kind or length, but the sections and bars are in place.";
const UNPLAYABLE = "The browser cannot play this kind of file, but the sections and bars are in place.";

// A play that a pause overtakes is rejected, and a real failure arrives as the "error" event.
const attempt = (playing) => playing.catch(() => {});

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

function connectPosition(surfer, duration, nameSection, signal) {
  const slider = byId("position");
  slider.max = duration;
  const show = (time) => {
    slider.value = time;
    slider.ariaValueText = clock(time);
    byId("clock").textContent = `${clock(time)} / ${clock(duration)}`;
    // A section that was played alone stops a moment past its end, and is still the one to name.
    nameSection(surfer.isPlaying() ? time : Math.max(0, time - OVERRUN_SECONDS));
  };
  show(0);
  surfer.on("timeupdate", show);
  slider.addEventListener("input", () => surfer.setTime(slider.valueAsNumber), { signal });
}

/** `source(on)` gives the file to play, with or without the clicks. */
function connectClicks(surfer, source, signal) {
  const button = byId("clicks");
  const toggle = async () => {
    if (button.ariaBusy) return;
    const on = button.ariaPressed !== "true";
    [button.ariaPressed, button.ariaBusy] = [on, true];
    const url = URL.createObjectURL(await source(on));
    if (signal.aborted) return URL.revokeObjectURL(url);
    signal.addEventListener("abort", () => URL.revokeObjectURL(url));
    const [media, time, plays] = [surfer.getMediaElement(), surfer.getCurrentTime(), on || surfer.isPlaying()];
    media.src = url;
    media.currentTime = time;
    button.ariaBusy = null;
    if (plays && button.checkVisibility()) attempt(surfer.play());
  };
  button.disabled = false;
  button.addEventListener("click", toggle, { signal });
}

/** Shows the file in the deck until the signal aborts. */
export async function showPlayer(file, { audio: { duration }, segments }, signal) {
  const [button, note] = [byId("play"), byId("deck-note")];
  const sections = coloured(segments?.sections ?? []);
  const play = ({ start, end }) => attempt(surfer.play(start, end));
  const surfer = createWaveform(byId("waveform"), duration, sections, segments?.downbeats ?? [], play);
  signal.addEventListener("abort", () => surfer.destroy());

  button.ariaLabel = "Play";
  button.disabled = false;
  Object.assign(byId("clicks"), { disabled: true, ariaPressed: false, ariaBusy: null });
  note.textContent = sections.length ? HINT : "";
  button.addEventListener("click", () => attempt(surfer.playPause()), { signal });
  document.addEventListener("viewchange", () => surfer.pause(), { signal });
  surfer.on("play", () => (button.ariaLabel = "Pause"));
  surfer.on("pause", () => (button.ariaLabel = "Play"));
  surfer.on("error", () => {
    button.disabled = true;
    note.textContent = UNPLAYABLE;
  });
  connectPosition(surfer, duration, describeSections(sections, play), signal);

  const levels = await envelopeOf(file, duration);
  if (signal.aborted) return;
  if (!levels) note.textContent = UNDRAWN;
  await attempt(surfer.loadBlob(file, [levels ?? [0]], duration));
  if (signal.aborted) return;
  connectZoom(surfer, duration, signal);
  let clicked;
  const source = (on) => (on ? (clicked ??= withClicks(file, duration, segments)) : file);
  if (levels && segments?.grid.length) connectClicks(surfer, source, signal);
}
