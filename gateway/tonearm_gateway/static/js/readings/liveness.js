// The card that says live or studio, and why.

import { scale } from "../common/charts.js";
import { explain, percent, span } from "../common/text.js";
import { figure, line, unknown } from "./parts.js";

const LIVE_SHARE = 0.05; // of the library that the probability is calibrated for

function verdict({ live, likely_live: likely }) {
  if (likely) return figure("Live", !live && "by its title or album");
  return live === false ? figure("Studio") : unknown("", "Uncertain");
}

export function liveness(answer) {
  const { probability, explanation, outlier, crowd, reason } = answer;
  if (probability === null) return unknown(explain(reason));
  return [
    verdict(answer),
    explanation && line(explanation),
    line(`${percent(probability)} chance that it is live, by the sound`),
    answer.live !== false && line(`Any track starts at ${percent(LIVE_SHARE)}, before it is heard.`),
    crowd.length > 0 && line(`A crowd is heard at ${crowd.map(span).join(", ")}`),
    outlier && answer.live && line("The title does not say so."),
    scale({ point: probability }, "studio", "live"),
  ];
}
