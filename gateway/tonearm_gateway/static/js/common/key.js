// The API key, kept for as long as the tab is open.

import { byId } from "./dom.js";

const STORED = "tonearm.key";

export const storedKey = () => sessionStorage.getItem(STORED);

/** Resolves to whether a key was given. Calls that wait at the same time share the one dialog. */
export function askForKey(refused) {
  const dialog = byId("key-dialog");
  byId("change-key").hidden = false;
  if (!dialog.open) {
    byId("key-reason").textContent = refused
      ? "That key is not known. Check it and try again."
      : "Ask whoever runs it. The key is forgotten when you close this tab.";
    dialog.returnValue = "";
    dialog.showModal();
  }
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "use"), { once: true });
  });
}

export function startKey() {
  const dialog = byId("key-dialog");
  const form = dialog.querySelector("form");
  dialog.addEventListener("close", () => {
    if (dialog.returnValue === "use") sessionStorage.setItem(STORED, form.elements.key.value.trim());
    form.reset();
  });
  byId("change-key").hidden = !storedKey();
  byId("change-key").addEventListener("click", async () => {
    // Another key may see other things, so the view is read again.
    if (await askForKey(false)) document.dispatchEvent(new Event("viewchange"));
  });
}
