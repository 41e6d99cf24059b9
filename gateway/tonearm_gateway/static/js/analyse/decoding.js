// A file's samples, and its level over time, as the browser decodes them.

const ENVELOPE_RATE = 8000;
const WINDOW_SAMPLES = 80;
// Browsers decode a whole file at its own rate first, and a longer one can cost the tab its life.
const MAX_SECONDS = 20 * 60;
const MAX_BYTES = 500e6;

/** The channels at this rate, or null if the browser cannot decode the file. */
export async function channelsOf(file, duration, rate) {
  if (duration > MAX_SECONDS || file.size > MAX_BYTES) return null;
  const context = new OfflineAudioContext(1, 1, rate);
  const audio = await file
    .arrayBuffer()
    .then((bytes) => context.decodeAudioData(bytes))
    .catch(() => null);
  return audio && Array.from({ length: audio.numberOfChannels }, (_, channel) => audio.getChannelData(channel));
}

/** RMS levels of 10 ms windows with the loudest at 1, or null if the browser cannot decode the file. */
export async function envelopeOf(file, duration) {
  const channels = await channelsOf(file, duration, ENVELOPE_RATE);
  if (!channels) return null;
  const energy = new Float32Array(Math.ceil(channels[0].length / WINDOW_SAMPLES));
  for (const samples of channels) {
    for (let i = 0; i < samples.length; i++) energy[Math.floor(i / WINDOW_SAMPLES)] += samples[i] ** 2;
  }
  const loudest = energy.reduce((a, b) => Math.max(a, b)) || 1;
  return energy.map((value) => Math.sqrt(value / loudest));
}
