// The music with a click on each beat of its grid. They are mixed into one file, as two players would drift apart.

import { channelsOf } from "./decoding.js";

const RATE = 32_000;
const CLICK_SECONDS = 0.04;
const DECAY_SECONDS = 0.008;
const [BEAT_HERTZ, DOWNBEAT_HERTZ] = [1000, 2000];
const MUSIC_GAIN = 0.5; // the click has the rest
const COMMON_TIME = 4;
const WAV_HEADER_BYTES = 44;

/** The beats that a DJ program draws from the grid: each entry goes on until the next one. */
function* gridBeats({ grid, beats_per_bar: perBar }, duration) {
  for (const [index, { start, bpm, beat }] of grid.entries()) {
    const period = 60 / bpm;
    const end = index + 1 < grid.length ? grid[index + 1].start - period / 2 : duration;
    for (let step = 0; start + step * period < end; step++) {
      yield { time: start + step * period, isDownbeat: (beat - 1 + step) % (perBar ?? COMMON_TIME) === 0 };
    }
  }
}

function addClick(samples, { time, isDownbeat }) {
  const [first, hertz] = [Math.round(time * RATE), isDownbeat ? DOWNBEAT_HERTZ : BEAT_HERTZ];
  for (let i = 0; i < CLICK_SECONDS * RATE && first + i < samples.length; i++) {
    const age = i / RATE;
    samples[first + i] += (1 - MUSIC_GAIN) * Math.sin(2 * Math.PI * hertz * age) * Math.exp(-age / DECAY_SECONDS);
  }
}

/** Mono, 16 bits. */
function wav(samples) {
  const pcm = new Int16Array(samples.length).map((_, i) => 0x7fff * Math.max(-1, Math.min(1, samples[i])));
  const [long, short] = [(...values) => new Uint32Array(values), (...values) => new Uint16Array(values)];
  const format = ["fmt ", long(16), short(1, 1), long(RATE, 2 * RATE), short(2, 16)];
  const size = long(WAV_HEADER_BYTES - 8 + pcm.byteLength);
  return new Blob(["RIFF", size, "WAVE", ...format, "data", long(pcm.byteLength), pcm], { type: "audio/wav" });
}

export async function withClicks(file, duration, segments) {
  const channels = await channelsOf(file, duration, RATE);
  const mix = new Float32Array(channels[0].length);
  for (const samples of channels) {
    for (let i = 0; i < mix.length; i++) mix[i] += (MUSIC_GAIN * samples[i]) / channels.length;
  }
  for (const beat of gridBeats(segments, duration)) addClick(mix, beat);
  return wav(mix);
}
