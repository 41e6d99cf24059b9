// Colours for things that repeat, such as sections. Neighbours differ in lightness too, and each has a label.

const COLOURS = ["#ff8a5c", "#4fd1c5", "#ffd166", "#a78bfa", "#7fd77f", "#f78fb3", "#6cb4ff", "#d9c2a3"];
const GOLDEN_DEGREES = 137.5; // steps of this size never come back to a hue
const TONES = ["66% 0.19", "92% 0.08", "64% 0.11"]; // darker or paler than any of the first eight

export const NEUTRAL = "#8d8799";

export function colourOf(index) {
  const further = index - COLOURS.length;
  return COLOURS[index] ?? `oklch(${TONES[further % TONES.length]} ${(GOLDEN_DEGREES * further + 330) % 360})`;
}
