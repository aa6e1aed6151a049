// Keeps the list still while it is read. The rows and their order stay as they were drawn, and only
// what they say changes. The reader is in the list if the focus or the pointer is, or if the page
// is scrolled into it.
import { byId } from "./dom.js";

// A mouse that was left on the list must not freeze a wall display.
const ATTENTION_MS = 60000;

let drawn = null;
let holding = false;
let activeAt = -Infinity;

for (const type of ["pointermove", "pointerdown", "wheel", "keydown"]) {
  addEventListener(type, () => (activeAt = Date.now()), { passive: true });
}

const topOf = (element) => element.getBoundingClientRect().top;

// The row, pager or note on the order that the reader is at, if any.
function readersPlace() {
  const places = [...document.querySelectorAll("li.row, .pager, .held")];
  const focused = places.find((place) => place.querySelector(":focus-visible"));
  if (places.length === 0 || Date.now() - activeAt > ATTENTION_MS) return focused;
  const scrolledIn = topOf(byId("targets")) < 0;
  const topmost = scrolledIn && places.find((place) => place.matches("li") && topOf(place) >= 0);
  return places.find((place) => place.matches(":hover")) ?? focused ?? topmost;
}

// The page of the list as it was drawn, if it has to stay so.
export const heldPage = () => (readersPlace() ? drawn : null);

export function remember(page) {
  drawn = page;
  holding = Boolean(page.held);
}

// The reader has asked for another list.
export function release() {
  drawn = null;
  holding = false;
}

function pinHeights(pinned) {
  const elements = [document.body, ...document.querySelectorAll(".steady")];
  const heights = elements.map((element) => element.getBoundingClientRect().height);
  elements.forEach((element, index) => {
    element.style.minHeight = pinned ? `${heights[index]}px` : "";
  });
}

// Draws, and leaves the reader's row where it is on screen: nothing of the class `steady` shrinks,
// and the page scrolls by as much as what is above has grown.
export function keepingPlace(draw) {
  const place = holding && readersPlace();
  pinHeights(Boolean(place));
  const before = place && topOf(place);
  draw();
  const moved = place?.isConnected ? topOf(place) - before : 0;
  if (moved === 0) return;
  document.body.style.minHeight = `${scrollY + moved + innerHeight}px`;
  scrollBy(0, moved);
}
