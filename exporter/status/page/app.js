// Keeps the page in step with its address and with the server.
import * as detail from "./detail.js";
import { html, linkWith, update } from "./dom.js";
import * as format from "./format.js";
import * as list from "./list.js";

const REFRESH_MS = 5000;
const PATIENCE_MS = 10000;
const TYPING_PAUSE_MS = 150;

const byId = (id) => document.getElementById(id);
const parameter = (name) => new URLSearchParams(location.search).get(name);

let inFlight = null;
let timer = null;
let lastAnswer = null;

function show({ title, headline, content, searchable = false }) {
  document.title = `${title} · sloprobe`;
  byId("controls").hidden = !searchable;
  update(byId("headline"), headline);
  update(byId("content"), content);
}

function showRefusal(message) {
  const title = "Nothing to show";
  const back = html("p", {}, html("a", { href: "?" }, "Show all targets"));
  show({
    title,
    headline: [html("h1", {}, title)],
    content: [html("p", {}, format.capitalised(message)), back],
  });
}

function showContact(lost) {
  const since = lastAnswer ? ` What you see is from ${format.clockWithZone(lastAnswer)}.` : "";
  const message = lost ? `Lost contact with sloprobe.${since} Trying again…` : "";
  update(byId("lost"), [document.createTextNode(message)]);
  byId("lost").hidden = !lost;
  document.body.classList.toggle("stale", lost);
  if (lost) document.title = "Lost contact · sloprobe";
}

// Gives {data}, or {refusal} if the server says that the address is wrong, or else {lost}.
async function ask(path, request) {
  const patience = setTimeout(() => request.abort(), PATIENCE_MS);
  try {
    // fetch() refuses an address with credentials, which a relative one would inherit.
    const address = new URL(path, location.origin + location.pathname);
    const response = await fetch(address, { signal: request.signal });
    if (response.ok) return { data: await response.json() };
    return [400, 404].includes(response.status)
      ? { refusal: await response.text() }
      : { lost: true };
  } catch {
    return { lost: true };
  } finally {
    clearTimeout(patience);
  }
}

async function refresh() {
  clearTimeout(timer);
  inFlight?.abort();
  const request = (inFlight = new AbortController());
  const view = parameter("target") === null ? list : detail;
  const { data, refusal, lost = false } = await view.load((path) => ask(path, request));
  if (request !== inFlight) return;

  timer = setTimeout(() => document.hidden || refresh(), REFRESH_MS);
  showContact(lost);
  if (refusal) showRefusal(refusal);
  if (!data) return;
  lastAnswer = data.now;
  show(view.render(data));
  byId("updated").textContent =
    `sloprobe ${data.version} · updated ${format.clockWithZone(data.now)}`;
}

function followAddress() {
  byId("search").value = parameter("search") ?? "";
  byId("sort").value = parameter("sort") ?? "worst";
  refresh();
}

function setParameter(name, value, delay) {
  history.replaceState(null, "", linkWith({ [name]: value }));
  clearTimeout(timer);
  timer = setTimeout(refresh, delay);
}

// Filters and pages change the list in place, which keeps the keyboard's focus.
function onClick(event) {
  const href = event.target.closest("a")?.getAttribute("href");
  if (!href?.startsWith("?") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (new URLSearchParams(href).has("target")) return;
  event.preventDefault();
  history.pushState(null, "", href);
  scrollTo(0, 0);
  followAddress();
}

function onKey(event) {
  if (event.key !== "/" || event.target === byId("search") || byId("controls").hidden) return;
  event.preventDefault();
  byId("search").focus();
}

byId("search").addEventListener("input", ({ target }) =>
  setParameter("search", target.value, TYPING_PAUSE_MS),
);
byId("sort").addEventListener("change", ({ target }) => setParameter("sort", target.value, 0));
document.addEventListener("click", onClick);
document.addEventListener("keydown", onKey);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("popstate", followAddress);
followAddress();
