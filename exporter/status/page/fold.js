// Takes the blocked targets out of the list, so that thousands of them fill no pages. Worst first,
// they are the last of the down rows, so the counts say which rows to jump.
import { parameter, pick } from "./address.js";
import { PAGE_SIZE } from "./pager.js";
import { isBlocked } from "./states.js";

// Whoever searches, or asks for names, alerts or blocked targets, wants every row.
export const foldsBlocked = ({ blocked_total: blocked }) =>
  blocked > 0 &&
  parameter("sort") !== "name" &&
  [null, "", "down"].includes(parameter("state")) &&
  String(pick(["search", "alert", "blocked_by"])) === "";

// `page` is the server's, found by a cursor or else by an offset among the rows that are shown.
// getRows(offset, limit) asks for more, by the server's offsets.
export async function withoutBlocked(page, byCursor, getRows) {
  const { blocked_total: blocked, states } = page;
  const first = states.down - blocked;
  const offset =
    byCursor && page.offset > first ? Math.max(first, page.offset - blocked) : page.offset;
  const isPast = byCursor && page.offset >= states.down;
  const head = isPast ? page.targets : page.targets.slice(0, Math.max(0, first - offset));
  const total = page.total - blocked;
  const wanted = Math.min(PAGE_SIZE, total - offset) - head.length;
  const tail = wanted > 0 ? await getRows(offset + head.length + blocked, wanted) : null;
  // Targets can change places between the two answers.
  const rows = [...head, ...(tail?.targets ?? [])].filter((target) => !isBlocked(target));
  return {
    ...page,
    targets: [...new Map(rows.map((target) => [target.name, target])).values()],
    offset,
    total,
    next: offset + PAGE_SIZE < total ? (tail ?? page).next : null,
  };
}
