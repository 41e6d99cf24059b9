// A file's level over time, decoded by the browser.

const SAMPLE_RATE = 8000;
const WINDOW_SAMPLES = 80;
// Browsers decode a whole file at its own rate first, and a longer one can cost the tab its life.
const MAX_SECONDS = 20 * 60;
const MAX_BYTES = 500e6;

/** RMS levels of 10 ms windows with the loudest at 1, or null if the browser cannot decode the file. */
export async function envelopeOf(file, duration) {
  if (duration > MAX_SECONDS || file.size > MAX_BYTES) return null;
  const context = new OfflineAudioContext(1, 1, SAMPLE_RATE);
  const audio = await file
    .arrayBuffer()
    .then((bytes) => context.decodeAudioData(bytes))
    .catch(() => null);
  if (!audio) return null;
  const energy = new Float32Array(Math.ceil(audio.length / WINDOW_SAMPLES));
  for (let channel = 0; channel < audio.numberOfChannels; channel++) {
    const samples = audio.getChannelData(channel);
    for (let i = 0; i < samples.length; i++) energy[Math.floor(i / WINDOW_SAMPLES)] += samples[i] ** 2;
  }
  const loudest = energy.reduce((a, b) => Math.max(a, b)) || 1;
  return energy.map((value) => Math.sqrt(value / loudest));
}
