// The pods and shards that an answer lacks.
import { note } from "./cards.js";
import { html } from "./dom.js";
import * as format from "./format.js";

const MOST_NAMED = 12;

const isShard = (name) => name.startsWith("shard ");

// Shards first, since they are what costs targets.
function named(missing) {
  const all = [...missing.filter(isShard), ...missing.filter((name) => !isShard(name))];
  const more = all.length - MOST_NAMED;
  return all.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${format.number(more)} more` : "");
}

function missingNote(kind, { missing, notices = [] }, consequence) {
  const reasons = notices
    .filter((notice) => notice.kind === "peers")
    .map(({ message }) => html("bdi", {}, message.replace(/\.$/, "")));
  if (missing.length > 0) return note(kind, `Missing: ${named(missing)}.`, consequence, ...reasons);
  return reasons.map((reason) => note(kind, "Peers:", reason));
}

// For an answer that is good whoever is missing. The server's notice would speak of the list.
export const mildNote = ({ missing }, consequence) =>
  missingNote("fleet", { missing }, consequence);

// For a list, which may have gaps while a shard is missing.
export const gapNote = (answer, consequence) =>
  missingNote(answer.complete ? "fleet" : "incomplete", answer, consequence);
