// Numbers as people read them, each with its unit. What comes in is SI; null is infinite.

export const DEGREE = Math.PI / 180;

export function fixed(value, digits) {
  if (value == null) return "∞";
  const text = Math.abs(value).toFixed(digits);
  return value < 0 && Number(text) ? `−${text}` : text;
}

export const withUnit = (value, unit, digits) =>
  value == null ? "∞" : `${fixed(value, digits)} ${unit}`;
export const mm = (metres, digits = 1) => withUnit(metres && metres * 1000, "mm", digits);
export const ms = (seconds, digits = 1) => withUnit(seconds && seconds * 1000, "ms", digits);
export const degrees = (radians, digits = 1) => `${fixed(radians / DEGREE, digits)}°`;
export const sentence = (words) => words[0].toUpperCase() + words.slice(1);

/** The least of 1, 2 or 5 times a power of ten that is at least `least`. */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((each) => each * power >= least);
}
