// The Listen view: record until the song is known, then show its films.

import { audioForm, call } from "./api.js";
import { byId, fill, html } from "./dom.js";
import { onFiles } from "./files.js";
import { match } from "./films.js";
import { openMicrophone } from "./microphone.js";
import { pause } from "./pause.js";
import { Task } from "./task.js";
import { explain } from "./text.js";

// A clean recording is known at the first try. A noisy room needs more.
const TRY_EVERY_SECONDS = 4;
const TRIES = 4;

const identify = (clip, signal, onUpload) => call("POST", "/v1/identify", { body: audioForm(clip), signal, onUpload });

function animate(button, microphone) {
  let frame;
  const draw = () => {
    button.style.setProperty("--level", microphone.level());
    frame = requestAnimationFrame(draw);
  };
  draw();
  button.classList.add("listening");
  button.firstChild.textContent = "Stop";
  return () => {
    cancelAnimationFrame(frame);
    button.classList.remove("listening");
    button.firstChild.textContent = "Listen";
  };
}

async function listen(button, task, signal) {
  const microphone = await openMicrophone();
  const rest = animate(button, microphone);
  try {
    for (let tries = 1; ; tries++) {
      signal.throwIfAborted();
      task.say(tries === 1 ? "Listening…" : "Still listening…");
      await pause(TRY_EVERY_SECONDS, signal);
      const answer = await identify(microphone.clip(), signal);
      if (answer.matches.length || tries === TRIES) return answer;
    }
  } finally {
    rest();
    microphone.close();
  }
}

export function startListen() {
  const [task, button, list] = [new Task("listen-status"), byId("listen-button"), byId("matches")];
  const find = (ask) =>
    task.run(async (signal) => {
      fill(list);
      const { matches, reason } = await ask(signal);
      if (!matches.length) return task.say(reason ? explain(reason) : "No enrolled song matches that.");
      task.say(`That is ${matches[0].song.title}.`);
      fill(
        list,
        matches.map((found) => html("div", { class: "card" }, match(found))),
      );
      list.scrollIntoView({ block: "nearest" });
    });

  const listening = () => button.classList.contains("listening");
  button.addEventListener("click", () =>
    listening() ? task.cancel() : find((signal) => listen(button, task, signal)),
  );
  onFiles("listen-file", ([file]) => find((signal) => identify(file, signal, task.uploading(file, "Looking it up…"))));
  // The microphone is never on behind another view.
  document.addEventListener("viewchange", () => listening() && task.cancel());
}
