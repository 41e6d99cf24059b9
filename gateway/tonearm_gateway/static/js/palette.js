// Colours for things that repeat, such as sections. Neighbours differ in lightness too, and each has a label.

const COLOURS = ["#ff8a5c", "#4fd1c5", "#ffd166", "#a78bfa", "#7fd77f", "#f78fb3", "#6cb4ff", "#d9c2a3"];

export const colourOf = (index) => COLOURS[index % COLOURS.length];
