// Dialogs that ask for one thing and go.

import { button, option } from "./controls.js";
import { fill, html } from "./dom.js";
import { Task } from "./task.js";

/** Opens a dialog around `build({task, close})`, and returns it. The browser gives the focus back when it closes. */
export function openSheet(title, build) {
  const status = html("div", { class: "status" });
  const task = new Task(status);
  const dialog = html("dialog", { class: "sheet passing", "aria-label": title });
  const close = () => dialog.close();
  const cross = button("×", close, { class: "quiet close", "aria-label": "Close" });
  fill(dialog, html("div", { class: "stack" }, html("h2", {}, title), build({ task, close }), status), cross);
  dialog.addEventListener("close", () => {
    task.cancel();
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

export function closeSheets() {
  for (const dialog of document.querySelectorAll("dialog.passing")) dialog.close();
}

/** A sheet with a form, which closes once `submit(data, {submitter, task, signal})` has gone well. */
export function openForm(title, content, submit) {
  return openSheet(title, ({ task, close }) => {
    let busy = false;
    const send = async (event) => {
      event.preventDefault();
      if (busy) return;
      busy = true;
      await task.run(async (signal) => {
        await submit(new FormData(event.target), { submitter: event.submitter, task, signal });
        close();
      });
      busy = false;
    };
    return html("form", { class: "stack", on: { submit: send } }, content);
  });
}

/** Resolves to the value of one of the options `[value, label, note]`, or to undefined if the sheet is closed. */
export function choose(title, why, options) {
  return new Promise((resolve) => {
    const buttons = options.map(([value, label, note]) => option(label, note, { value }));
    const content = [html("p", {}, why), html("div", { class: "options" }, buttons)];
    openForm(title, content, (_, { submitter }) => resolve(submitter.value)).addEventListener("close", () => resolve());
  });
}
