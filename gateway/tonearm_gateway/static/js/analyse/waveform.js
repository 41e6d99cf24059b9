// The waveform in its sections' colours, with a button over each section and a line at each bar.

import WaveSurfer from "../../vendor/wavesurfer/wavesurfer.esm.js";
import { html, svg } from "../common/dom.js";
import { NEUTRAL } from "../common/palette.js";
import { clock } from "../common/text.js";
import { sectionName } from "./sections.js";

const HEIGHT_PIXELS = 132;
const STROKE_PIXELS = 2;
const STEP_PIXELS = 3;
const MIN_BAR_PIXELS = 9;
const PLAYED = "#f4efe6";

/** Draws one of wavesurfer's canvases, each of which holds a stretch of the whole width. */
function draw(context, levels, colourAt) {
  const { width, height, style } = context.canvas;
  const ratio = width / parseFloat(style.width);
  for (let x = 0; x < width; x += STEP_PIXELS * ratio) {
    const first = Math.floor((x / width) * levels.length);
    const within = levels.slice(first, Math.ceil(((x + STEP_PIXELS * ratio) / width) * levels.length));
    const level = within.reduce((a, b) => Math.max(a, b), 0);
    const tall = Math.max(ratio, level * height * 0.94);
    context.fillStyle = colourAt(parseFloat(style.left) + x / ratio);
    context.fillRect(Math.round(x), (height - tall) / 2, Math.round(STROKE_PIXELS * ratio), tall);
  }
}

function sectionButton(section, duration, play) {
  const { start, end, colour } = section;
  const text = sectionName(section);
  const name = `Play section ${text}, ${clock(start)} to ${clock(end)}`;
  const vars = { from: start / duration, to: end / duration, colour };
  const properties = { part: "section", "aria-label": name, title: text, vars, on: { click: () => play(section) } };
  return html("button", properties, html("span", { part: "letter" }, text));
}

/** Every bar, or every second, fourth and so on where they would run together. */
function barPath(downbeats, pixels) {
  const every = 2 ** Math.max(0, Math.ceil(Math.log2((MIN_BAR_PIXELS * downbeats.length) / pixels)));
  return downbeats.map((time, bar) => (bar % every ? "" : `M${time} 0v1`)).join("");
}

export function createWaveform(container, duration, sections, downbeats, playSection) {
  const colourAt = (pixel) => {
    const time = (pixel / wrapper.clientWidth) * duration;
    return sections.findLast((section) => section.start <= time)?.colour ?? NEUTRAL;
  };
  const surfer = WaveSurfer.create({
    container,
    height: HEIGHT_PIXELS,
    progressColor: PLAYED,
    cursorColor: PLAYED,
    cursorWidth: 2,
    interact: false,
    renderFunction: ([levels], context) => draw(context, levels, colourAt),
  });
  const wrapper = surfer.getWrapper();
  const lines = svg("path", { part: "bar-lines" });
  const frame = { part: "bars", viewBox: `0 0 ${duration} 1`, preserveAspectRatio: "none", "aria-hidden": true };
  wrapper.prepend(svg("svg", frame, lines));
  for (const section of sections) wrapper.append(sectionButton(section, duration, playSection));
  surfer.on("redraw", () => lines.setAttribute("d", barPath(downbeats, wrapper.clientWidth)));
  return surfer;
}
