// Recording from the microphone.

// A browser's voice processing takes music for noise and removes it.
const RAW = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const BITS_PER_SECOND = 128_000;
const CHUNK_MILLISECONDS = 250;
const FLOOR_DECIBELS = -60;
const REFUSALS = {
  NotAllowedError: "The browser may not use the microphone. Allow it in this site's settings, and try again.",
  NotFoundError: "This device has no microphone.",
  NotReadableError: "Another program is using the microphone.",
};

async function openStream() {
  if (!navigator.mediaDevices) {
    throw new Error("Browsers allow the microphone only on localhost or over HTTPS. Serve Tonearm with a certificate.");
  }
  try {
    return await navigator.mediaDevices.getUserMedia({ audio: RAW });
  } catch (error) {
    throw new Error(REFUSALS[error.name] ?? error.message);
  }
}

/** Starts recording. `clip()` is all that has been heard so far, and `level()` runs from 0 to 1. */
export async function openMicrophone(signal) {
  const stream = await openStream();
  const release = () => stream.getTracks().forEach((track) => track.stop());
  if (signal.aborted) release(); // the user left while the browser was opening it
  signal.throwIfAborted();
  const chunks = [];
  const recorder = new MediaRecorder(stream, { audioBitsPerSecond: BITS_PER_SECOND });
  recorder.ondataavailable = ({ data }) => chunks.push(data);
  recorder.start(CHUNK_MILLISECONDS);

  const context = new AudioContext();
  const analyser = context.createMediaStreamSource(stream).connect(context.createAnalyser());
  const samples = new Float32Array(analyser.fftSize);
  return {
    clip: () => new File(chunks, "clip"),
    level() {
      analyser.getFloatTimeDomainData(samples);
      const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
      return Math.max(0, 1 - (10 * Math.log10(power)) / FLOOR_DECIBELS);
    },
    close() {
      release();
      context.close();
    },
  };
}
