// One view at a time, chosen by the address's fragment.

import { closeSheets } from "./sheet.js";

function show() {
  const views = [...document.querySelectorAll("[data-view]")];
  const current = views.find((view) => `#${view.dataset.view}` === location.hash) ?? views[0];
  for (const view of views) view.hidden = view !== current;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${current.dataset.view}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Tonearm`;
  }
  document.dispatchEvent(new Event("viewchange"));
  return current;
}

/** Calls `update` whenever the element comes into view, and on any of these further events while it is there. */
export function whileShown(element, update, ...events) {
  for (const type of ["viewchange", ...events]) {
    document.addEventListener(type, () => element.closest("[data-view]").hidden || update());
  }
}

/** From another view. Resolves once this one is on show. */
export function goTo(view) {
  location.hash = view;
  return new Promise((resolve) => addEventListener("hashchange", resolve, { once: true }));
}

export function startNavigation() {
  show();
  addEventListener("hashchange", () => {
    closeSheets();
    show().querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  });
}
