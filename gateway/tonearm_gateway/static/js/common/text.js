// Numbers and codes as people read them.

const REASONS = {
  silent: "The recording is silent.",
  too_short: "The recording is too short to tell.",
  not_music: "This does not sound like music.",
  no_beat: "There is no steady beat.",
  uncertain: "The evidence is too weak to say.",
  no_metadata: "This needs an artist, and none is named.",
  out_of_market: "This artist is on none of the charts that the model knows.",
};

export const explain = (reason) => REASONS[reason ?? "uncertain"];

export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return hours ? `${hours}:${two(minutes)}:${two(rest)}` : `${minutes}:${two(rest)}`;
}

/** Rounding never turns a chance into a certainty. */
export function percent(chance) {
  if (chance > 0.99) return ">99%";
  return chance < 0.01 ? "<1%" : `${Math.round(100 * chance)}%`;
}

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const span = ({ start, end }) => `${clock(start)}–${clock(end)}`;

export const sure = (chance) => `${percent(chance)} sure`;

export const keyName = (key) => key.replace("#", "♯").replace(/(?<=^.)b/, "♭");

export const genreName = (genre) => ({ rnb: "R&B", hiphop: "hip-hop" })[genre] ?? genre;

export const listed = (parts) => new Intl.ListFormat("en-GB").format(parts);

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

export const capital = (text) => text[0].toUpperCase() + text.slice(1);

export const suffix = (fileName) => fileName.slice(stem(fileName).length).toLowerCase();

export const stem = (fileName) => fileName.replace(/(?<=.)\.[^.]*$/, "");
