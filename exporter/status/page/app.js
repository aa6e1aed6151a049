// Chooses the view that the address names, and keeps it in step with the reader and the server.
import { FILTERS, linkWith, parameter, pick, viewLink } from "./address.js";
import * as contact from "./contact.js";
import * as declare from "./declare.js";
import * as detail from "./detail.js";
import { byId, html, update } from "./dom.js";
import * as format from "./format.js";
import * as hold from "./hold.js";
import * as list from "./list.js";
import { poller } from "./poll.js";
import { reportForm } from "./report.js";
import * as windows from "./windows.js";

const TYPING_PAUSE_MS = 150;
const REVIEW_MS = 1000;

// A view has load(get) and render(data), and perhaps start(refresh).
const VIEWS = new Map([
  ["declare", declare],
  ["maintenance", windows],
]);
const view = VIEWS.get(parameter("view")) ?? (parameter("target") === null ? list : detail);

let hasFigures = false;

// `controls` are the IDs of those to offer.
function show({ headline, content, controls = [] }) {
  hold.keepingPlace(() => {
    byId("controls").hidden = controls.length === 0;
    for (const control of byId("controls").children) {
      control.hidden = !controls.includes(control.id);
    }
    update(byId("headline"), headline);
    update(byId("content"), content);
  });
}

function onData(data) {
  const drawn = view.render(data);
  show(drawn);
  hasFigures = true;
  const server = data.version ? `sloprobe ${data.version}` : "sloprobe";
  byId("updated").textContent = `${server} · updated ${format.moment(data.now)}`;
  contact.heard({ ...drawn, now: data.now });
}

function showInstead(title, ...paragraphs) {
  const back = html("a", { href: "./" }, "Show all targets");
  show({
    headline: [html("h1", {}, title)],
    content: [...paragraphs, back].map((words) => html("p", {}, words)),
  });
  hasFigures = false;
  byId("updated").textContent = "";
  contact.heard({ title });
}

function onFailure(failure) {
  const why = format.capitalised(failure.message);
  if (failure.kind === "refused") return showInstead("Nothing to show", why);
  if (failure.kind !== "broken" || hasFigures) return contact.failed(failure);
  showInstead("Not available now", why, "This page keeps trying.");
}

const refreshAfter = poller({ load: view.load, onData, onFailure });

function loadAfresh(delay) {
  byId("report-on-list").href = viewLink("report", pick(FILTERS));
  byId("declare-on-list").href = viewLink("declare", pick(["label"]));
  hold.release();
  refreshAfter(delay);
}

function followAddress() {
  byId("search").value = parameter("search") ?? "";
  byId("sort").value = parameter("sort") === "name" ? "name" : "worst";
  loadAfresh(0);
}

function setParameter(name, value, delay) {
  history.replaceState(null, "", linkWith({ [name]: value }));
  loadAfresh(delay);
}

// Filters and pages, whose links begin with "?", change the list in place. That keeps the focus.
function onClick(event) {
  const link = event.target.closest("a[href^='?']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.search !== location.search) history.pushState(null, "", link.getAttribute("href"));
  if (link.closest(".pager, .held"))
    document.querySelector(".paged").focus({ preventScroll: true });
  scrollTo(0, 0);
  followAddress();
}

function onKey(event) {
  if (event.key !== "/" || event.target === byId("search") || byId("controls").hidden) return;
  event.preventDefault();
  byId("search").focus();
}

function onReturn() {
  if (document.hidden) return;
  contact.review();
  refreshAfter(0);
}

function watch() {
  byId("search").addEventListener("input", ({ target }) =>
    setParameter("search", target.value, TYPING_PAUSE_MS),
  );
  byId("sort").addEventListener("change", ({ target }) => setParameter("sort", target.value, 0));
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  document.addEventListener("visibilitychange", onReturn);
  addEventListener("online", onReturn);
  addEventListener("popstate", followAddress);
  setInterval(contact.review, REVIEW_MS);
  view.start?.(() => refreshAfter(0));
  followAddress();
}

if (parameter("view") === "report") {
  document.title = "Reports · sloprobe";
  show({ headline: [html("h1", {}, "Make a report")], content: [reportForm()] });
} else {
  watch();
}
