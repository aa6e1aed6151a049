// Builds nodes. A string always becomes a text node, so nothing that a user wrote can be markup.

const present = (value) => value !== null && value !== undefined && value !== false;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (present(value)) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(present));
  return element;
}

export const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Makes the children of `element` like `wanted`, and keeps the nodes that it can, so that a refresh
// does not take away the focus, a selection or a tooltip.
export function update(element, wanted) {
  const old = [...element.childNodes];
  const fresh = wanted.filter(present);
  fresh.forEach((node, index) => {
    if (index >= old.length) element.append(node);
    else if (old[index].nodeName !== node.nodeName) old[index].replaceWith(node);
    else if (!old[index].isEqualNode(node)) assimilate(old[index], node);
  });
  old.slice(fresh.length).forEach((node) => node.remove());
}

function assimilate(old, node) {
  if (node.nodeType === Node.TEXT_NODE) {
    old.data = node.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    // It is the reader who opens a <details>.
    if (name !== "open" && !node.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) old.setAttribute(name, value);
  update(old, [...node.childNodes]);
}

// The address of this page with some parameters changed. An empty value removes one.
export function linkWith(changes) {
  const parameters = new URLSearchParams(location.search);
  for (const [name, values] of Object.entries({ offset: "", ...changes })) {
    parameters.delete(name);
    for (const value of [values].flat()) if (value) parameters.append(name, value);
  }
  return `?${parameters}`;
}
