// One view at a time, chosen by the address's fragment.

function show() {
  const views = [...document.querySelectorAll("[data-view]")];
  const current = views.find((view) => `#${view.dataset.view}` === location.hash) ?? views[0];
  for (const view of views) view.hidden = view !== current;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#${current.dataset.view}` ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Tonearm`;
  }
  document.dispatchEvent(new CustomEvent("viewchange", { detail: current.dataset.view }));
  return current;
}

export function startNavigation() {
  show();
  addEventListener("hashchange", () => {
    show().querySelector("h1").focus({ preventScroll: true });
    scrollTo(0, 0);
  });
}
