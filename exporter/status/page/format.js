// Numbers and times as text.

// Rounds down, so that only a perfect figure reads 100%.
export function percent(ratio, decimals = 3) {
  const scale = 10 ** decimals;
  // The nearest double to 0.999 is just below it, and must still read 99.9%.
  const steps = Math.floor(ratio * 100 * scale + 1e-6);
  return `${(ratio < 1 ? Math.min(steps, 100 * scale - 1) : steps) / scale}%`;
}

export const objective = (ratio) => percent(ratio, 7);

const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
];

// The two largest units: "3d 4h", "12m 30s".
export function duration(seconds) {
  if (seconds < 10) return latency(Math.max(seconds, 0));
  const whole = Math.round(seconds);
  const first = UNITS.findIndex(([, size]) => whole >= size);
  const [name, size] = UNITS[first];
  const [nextName, nextSize] = UNITS[first + 1] ?? ["", 1];
  const rest = Math.floor((whole % size) / nextSize);
  return `${Math.floor(whole / size)}${name}${rest ? ` ${rest}${nextName}` : ""}`;
}

export function latency(seconds) {
  const [value, unit] = seconds > 0 && seconds < 1 ? [seconds * 1000, "ms"] : [seconds, "s"];
  return `${Number(value.toPrecision(value < 100 ? 2 : 3))}${unit}`;
}

export const secondsBetween = (from, to) => (new Date(to) - new Date(from)) / 1000;

export const elapsed = (from, to) => duration(Math.max(1, Math.round(secondsBetween(from, to))));

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const capitalised = (word) => word[0].toUpperCase() + word.slice(1);

function timeFormat(options) {
  const formatter = new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...options });
  return (time) => formatter.format(new Date(time));
}

const DAY = { month: "short", day: "numeric" };
const CLOCK = { hour: "2-digit", minute: "2-digit", second: "2-digit" };

// These are in the reader's zone.
export const day = timeFormat(DAY);
export const clock = timeFormat(CLOCK);
export const clockWithZone = timeFormat({ ...CLOCK, timeZoneName: "short" });
export const moment = timeFormat({ year: "numeric", ...DAY, ...CLOCK });

// A date such as "2026-11-03", which has no zone.
export const date = timeFormat({ ...DAY, timeZone: "UTC" });
