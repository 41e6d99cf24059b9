// The cards for tempo, key, beat grid and loudness.

import { bar, camelotWheel, neighbours, scale } from "../common/charts.js";
import { html } from "../common/dom.js";
import { count, dotted, explain, keyName, sure } from "../common/text.js";
import { figure, line, unknown } from "./parts.js";

const QUIETEST_LUFS = -36;

export function tempo({ tempo, tempo_confidence, beats_per_bar: beats, beats_per_bar_confidence, reason }) {
  if (tempo === null) return unknown(explain(reason));
  const metre = beats && [line(dotted(`${beats} beats to the bar`, sure(beats_per_bar_confidence))), bar(beats)];
  return [figure(tempo.toFixed(1), "BPM"), line(sure(tempo_confidence)), metre];
}

export function key({ key, key_confidence, camelot, reason }) {
  if (key === null) return unknown(explain(reason === "no_beat" ? "uncertain" : reason));
  const mixes = line(`Camelot ${camelot}, mixes with ${neighbours(camelot).join(", ")}`);
  return html(
    "div",
    { class: "beside" },
    html("div", {}, figure(keyName(key)), line(sure(key_confidence)), mixes),
    camelotWheel(camelot),
  );
}

export function grid({ grid, reason }) {
  if (!grid.length) return unknown(explain(reason ?? "no_beat"));
  const [{ start, bpm, beat }, tempos] = [grid[0], grid.map((entry) => entry.bpm)];
  const range = `${Math.min(...tempos).toFixed(1)} to ${Math.max(...tempos).toFixed(1)} BPM`;
  return [
    figure(grid.length === 1 ? "One tempo" : count(grid.length, "marker")),
    line(grid.length === 1 ? `${bpm.toFixed(2)} BPM throughout` : `The tempo moves from ${range}`),
    line(`Starts at ${start.toFixed(3)} s, on beat ${beat} of a bar`),
    html("p", { class: "needs-player" }, "The click track lets you check it by ear."),
  ];
}

export function loudness({ loudness, reason }) {
  if (loudness === null) return unknown(explain(reason === "too_short" ? reason : "silent"));
  const level = scale({ point: 1 - loudness / QUIETEST_LUFS }, "quiet", "loud");
  return [
    figure(loudness.toFixed(1).replace("-", "−"), "LUFS"),
    line("Measured over the whole track (EBU\u00a0R\u00a0128)"),
    level,
  ];
}
