// Numbers and times as text, rounded as in reports and badges.

// The nearest double to 0.999 is just below it, and must still read 99.9%.
const SLACK = 1e-6;

// Rounds down, so that only a perfect figure reads 100%, and no overspent budget 0%.
export function percent(ratio, decimals = 1) {
  const scale = 10 ** decimals;
  const steps = Math.floor(ratio * 100 * scale + SLACK);
  const ceiling = ratio < 0 ? -1 : ratio < 1 ? 100 * scale - 1 : Infinity;
  return `${Math.min(steps, ceiling) / scale}%`;
}

export const objective = (ratio) => percent(ratio, 7);

// To three decimals, or as many as the objective has.
export function achieved(ratio, goal) {
  const [, decimals = ""] = objective(goal).slice(0, -1).split(".");
  return percent(ratio, Math.max(3, decimals.length));
}

// Rounds up, so that what is spent and what is left add up to 100%.
export const spent = (ratio) => percent(-ratio).replace("-", "");

const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
];

// Rounds down to two units, or three from a day on: "12m 30s", "1d 2h 55m".
export function duration(seconds) {
  let rest = Math.floor(seconds + SLACK);
  if (rest < 1) return seconds > 0 ? `${Math.floor(seconds * 1000 + SLACK)}ms` : "0s";
  const first = UNITS.findIndex(([, size]) => rest >= size);
  const words = UNITS.slice(first, first + (first === 0 ? 3 : 2)).map(([name, size]) => {
    const amount = Math.floor(rest / size);
    rest %= size;
    return amount > 0 && `${amount}${name}`;
  });
  return words.filter(Boolean).join(" ");
}

export function latency(seconds) {
  const rounded = (value) => (value < 100 ? Number(value.toPrecision(2)) : Math.round(value));
  const milliseconds = rounded(seconds * 1000);
  return seconds > 0 && milliseconds < 1000 ? `${milliseconds} ms` : `${rounded(seconds)} s`;
}

// A threshold or an interval: exact below a minute, and rounded down as a duration from there.
export function setting(seconds) {
  if (seconds >= 60) return duration(seconds);
  return seconds < 1 ? `${Number((seconds * 1000).toFixed(3))}ms` : `${seconds}s`;
}

export const secondsBetween = (from, to) => (new Date(to) - new Date(from)) / 1000;

export const elapsed = (from, to) => duration(Math.max(1, secondsBetween(from, to)));

export const number = (value) => value.toLocaleString("en");

export const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

// An estimate, or a budget, may be a fraction of a request.
export const events = (value) =>
  number(value < 10 ? Number(value.toPrecision(2)) : Math.round(value));

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function timeFormat(options) {
  const formatter = new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...options });
  return (time) => formatter.format(new Date(time));
}

const DAY = { month: "short", day: "numeric" };
const MINUTE = { hour: "2-digit", minute: "2-digit", timeZoneName: "short" };
const SECOND = { ...MINUTE, second: "2-digit" };

// These are in the reader's zone, and name it.
export const clock = timeFormat(SECOND);
export const moment = timeFormat({ ...DAY, ...SECOND });
export const momentWithYear = timeFormat({ year: "numeric", ...DAY, ...SECOND });

// A date such as "2026-11-03", which has no zone.
export const date = timeFormat({ ...DAY, timeZone: "UTC" });

// In an SLO's zone, or in UTC if the browser does not know that one.
export function minuteIn(timeZone, time) {
  try {
    return timeFormat({ ...DAY, ...MINUTE, timeZone })(time);
  } catch {
    return minuteIn("UTC", time);
  }
}
