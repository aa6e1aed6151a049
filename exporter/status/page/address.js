// The page's address, which holds all that the reader has chosen.

export const parameters = () => new URLSearchParams(location.search);

export const parameter = (name) => parameters().get(name);

// Those of the address's parameters that have one of `names` and a value.
export const pick = (names) =>
  new URLSearchParams([...parameters()].filter(([name, value]) => names.includes(name) && value));

// The list with some parameters changed, from its first page. An empty value removes one.
export function linkWith(changes) {
  const changed = parameters();
  for (const [name, values] of Object.entries({ offset: "", after: "", ...changes })) {
    changed.delete(name);
    for (const value of [values].flat()) if (value) changed.append(name, value);
  }
  return `?${changed}`;
}

export const FILTERS = ["search", "label", "state", "alert", "blocked_by"];

export const targetLink = (name) => `./?${new URLSearchParams({ target: name })}`;

const asLabels = (labels) => labels.map((label) => ["label", label]);

export const labelLink = (...labels) => `./?${new URLSearchParams(asLabels(labels))}`;

export const blockedLink = (parent, labels = []) =>
  `./?${new URLSearchParams([["blocked_by", parent], ...asLabels(labels)])}`;

// `view` is "report", "maintenance" or "declare".
export const viewLink = (view, choices = {}) =>
  `./?${new URLSearchParams([["view", view], ...new URLSearchParams(choices)])}`;
