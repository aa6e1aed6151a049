// Builds nodes. A string always becomes a text node, so nothing that a user wrote can be markup.

export const byId = (id) => document.getElementById(id);

const present = (value) => value !== null && value !== undefined && value !== false;

const nodesOf = (children) =>
  children
    .flat(Infinity)
    .filter(present)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (present(value)) element.setAttribute(name, value);
  }
  element.append(...nodesOf(children));
  return element;
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const classes = (...names) => names.filter(Boolean).join(" ");

// Only a node with the same identity may take another's place. `data-key` says what it is about.
const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

// Makes the children of `element` like `wanted`, and keeps the nodes that it can, so that a refresh
// does not take away the focus, a selection or a tooltip.
export function update(element, wanted) {
  const focused = document.activeElement;
  updateChildren(element, nodesOf(wanted));
  // A node that moves loses the focus.
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

function updateChildren(element, wanted) {
  const spare = [...element.childNodes];
  const children = wanted.map((node) => {
    const index = spare.findIndex((old) => identity(old) === identity(node));
    return index < 0 ? node : assimilate(spare.splice(index, 1)[0], node);
  });
  spare.forEach((node) => node.remove());
  children.forEach((node, index) => {
    const there = element.childNodes[index] ?? null;
    if (there !== node) element.insertBefore(node, there);
  });
}

// It is the reader who opens a <details>, and hold.js that sets a style.
const LEFT_ALONE = ["open", "style"];

function assimilate(old, node) {
  if (old.isEqualNode(node)) return old;
  if (node.nodeType === Node.TEXT_NODE) {
    old.data = node.data;
    return old;
  }
  for (const name of old.getAttributeNames()) {
    if (!LEFT_ALONE.includes(name) && !node.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) old.setAttribute(name, value);
  updateChildren(old, [...node.childNodes]);
  return old;
}
