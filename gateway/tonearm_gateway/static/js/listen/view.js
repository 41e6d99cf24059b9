// The Listen view: record until the song is known, then show its films.

import { followMatches } from "../catalog/matches.js";
import { audioForm, call } from "../common/api.js";
import { byId, fill, html } from "../common/dom.js";
import { onFiles, onlyOne } from "../common/dropping.js";
import { pause } from "../common/pause.js";
import { Task } from "../common/task.js";
import { explain } from "../common/text.js";
import { openMicrophone } from "./microphone.js";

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
  task.say("Opening the microphone…");
  const microphone = await openMicrophone(signal);
  const rest = animate(button, microphone);
  try {
    for (let tries = 1; ; tries++) {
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
  const [task, button, list] = [new Task(byId("listen-status")), byId("listen-button"), byId("matches")];
  let wantsMicrophone = null; // the signal of the run that has it, or is waiting for it

  const find = (ask) =>
    task.run(async (signal) => {
      fill(list);
      const { matches, reason } = await ask(signal);
      if (!matches.length) {
        task.say(reason ? explain(reason) : "No enrolled song matches that.");
        return task.reveal();
      }
      const show = (views, [best]) => {
        task.note(best ? `That is ${best.song.title}.` : "That song is no longer in the catalog.");
        return views.map((view) => html("div", { class: "card" }, view));
      };
      followMatches(list, matches, show, signal);
      list.scrollIntoView({ block: "nearest" });
    });

  const record = (signal) => {
    wantsMicrophone = signal;
    return listen(button, task, signal).finally(() => wantsMicrophone === signal && (wantsMicrophone = null));
  };
  const lookUp = (file, signal) => identify(file, signal, task.uploading(file, "Looking it up…"));
  const isListening = () => wantsMicrophone?.aborted === false;
  button.addEventListener("click", () => (isListening() ? task.cancel() : find(record)));
  onFiles(byId("listen-file"), (files) => find((signal) => lookUp(onlyOne(files), signal)));
  // The microphone is never on behind another view.
  document.addEventListener("viewchange", () => isListening() && task.cancel());
}
