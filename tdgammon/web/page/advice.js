// The engine's opinion of a position, as tables.

import { button, html, muted, table } from "./dom.js";
import { capital, perCent, signed } from "./words.js";

const chances = ([win, gammon, , lost]) => muted(`Wins ${perCent(win)}, gammons ${perCent(gammon)}, gammons lost ${perCent(lost)}.`);

/** `choose(index)` is called when a play is clicked. */
export function adviceTable({ plays, cube, probabilities }, chosen, choose) {
  if (probabilities) return chances(probabilities);
  if (cube) {
    const equities = [cube.no_double, cube.double_take, cube.double_pass].map((equity) => signed(equity));
    return [
      html("p", {}, html("strong", {}, capital(cube.action))),
      table(["No double", "Double, take", "Double, pass"], [equities]),
      chances(cube.probabilities),
    ];
  }
  return table(["Play", "Equity", "Loss", "Wins"], plays.map(({ play, equity, probabilities }, index) => [
    button(play, () => choose(index), { class: "link", "aria-pressed": `${index === chosen}` }),
    signed(equity),
    index ? (plays[0].equity - equity).toFixed(3) : "",
    perCent(probabilities[0]),
  ]));
}

export const rolloutTable = (estimates) => [
  table(["Rollout", "Equity", "95%", "Wins"], estimates.map(({ name, equity, interval, probabilities }) =>
    [capital(name), signed(equity), `± ${(interval[1] - equity).toFixed(3)}`, perCent(probabilities[0])])),
  muted(`${estimates[0].trials.toLocaleString("en")} trials at 0-ply, adjusted for luck.`),
];
