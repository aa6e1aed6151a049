// The links between the pages of a long list.
import { linkWith } from "./address.js";
import { html } from "./dom.js";
import * as format from "./format.js";

export const PAGE_SIZE = 50;

export const lastOffset = (total) => Math.max(0, Math.ceil(total / PAGE_SIZE) - 1) * PAGE_SIZE;

// `next` holds the parameters of the next page, if there is one.
export function pager({ offset, total }, shown, next) {
  if (shown === 0 || (offset === 0 && !next)) return null;
  const step = (text, place) =>
    html("a", { class: "button", href: linkWith(place), "data-key": text }, text);
  const [first, last, all] = [offset + 1, offset + shown, total].map(format.number);
  return html(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    offset > 0 && step("Previous", { offset: Math.max(0, offset - PAGE_SIZE) }),
    html("span", {}, `${first}–${last} of ${all}`),
    next && step("Next", next),
  );
}
