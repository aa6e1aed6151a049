// Says whether what is on screen is live: in the tab, in a banner, and by greying the page.
import { byId, html, update } from "./dom.js";
import * as format from "./format.js";

const LIVE_MS = 15000;
// Browsers wake a hidden tab only once a minute.
const HIDDEN_LIVE_MS = 150000;

let shown = { title: "Loading", alarming: false, now: null };
let heardAt = Date.now();
let failure = null;

// The title and the banner, or null if all is well.
function doubt() {
  const age = shown.now ? ` What you see is from ${format.moment(shown.now)}.` : "";
  if (failure?.kind === "locked") {
    const signIn = html("a", { href: "" }, "Sign in");
    return ["Sign in", [signIn, ` again to see live figures.${age}`]];
  }
  if (failure?.kind === "broken") {
    return ["Not live", [`sloprobe cannot answer: ${failure.message}.${age} Trying again…`]];
  }
  if (failure) return ["Lost contact", [`Lost contact with sloprobe.${age} Trying again…`]];
  // By the wall clock, which also runs while the machine sleeps.
  const silent = Math.abs(Date.now() - heardAt) > (document.hidden ? HIDDEN_LIVE_MS : LIVE_MS);
  return silent ? ["Not live", [`Not live.${age} Waiting for sloprobe…`]] : null;
}

export function review() {
  const [title, banner] = doubt() ?? [shown.title, null];
  const fullTitle = `${title} · sloprobe`;
  if (document.title !== fullTitle) document.title = fullTitle;
  update(byId("lost"), banner ?? []);
  byId("lost").hidden = !banner;
  document.body.classList.toggle("stale", Boolean(banner));
}

// `now` is the server's time in what was drawn, or null if that has no figures.
export function heard({ title, alarming = false, now = null }) {
  // The same time twice is some cache's copy.
  if (now === null || now !== shown.now) heardAt = Date.now();
  if (alarming !== shown.alarming) byId("icon").href = `static/${alarming ? "alarm" : "icon"}.svg`;
  shown = { title, alarming, now };
  failure = null;
  review();
}

export function failed(cause) {
  failure = cause;
  review();
}
