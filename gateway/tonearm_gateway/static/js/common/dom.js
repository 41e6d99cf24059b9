// Every element is built here, and strings only ever become text nodes: a title cannot turn into markup.

export const byId = (id) => document.getElementById(id);

const isPresent = (value) => value !== false && value !== null && value !== undefined;

/** Replaces an element's children. Nested arrays are flattened; false, null and "" are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function build(element, { vars = {}, on = {}, ...attributes }, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (isPresent(value)) element.setAttribute(name, value);
  }
  // The content security policy forbids style attributes, but not the CSS object model.
  for (const [name, value] of Object.entries(vars)) element.style.setProperty(`--${name}`, value);
  for (const [type, listener] of Object.entries(on)) element.addEventListener(type, listener);
  return fill(element, children);
}

/** `vars` sets CSS variables and `on` adds listeners. Any other is an attribute, unless it is false or null. */
export const html = (tag, properties = {}, ...children) => build(document.createElement(tag), properties, children);

export const svg = (tag, properties = {}, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
