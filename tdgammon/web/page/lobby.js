// The first page: start a match, or go back to one.

import { call } from "./api.js";
import { card, checkbox, field, html, put, select } from "./dom.js";
import { recall, remember, valuesOf } from "./settings.js";
import { Stage } from "./stage.js";
import { capital, stakes } from "./words.js";

const GAMES = [["money", "Money, with the cube"], ["cubeless", "Money, no cube"],
  ...[1, 3, 5, 7, 9, 11, 15, 21, 25].map((length) => [length, `Match to ${length}`])];

export async function lobby(_, signal) {
  const { levels, opponents, matches, start } = await call("lobby", undefined, signal);
  const last = { game: 5, level: levels.at(-1), ...recall("lobby") };
  const moneyRules = [field("Jacoby rule", checkbox("jacoby", last.jacoby)), field("Beavers", checkbox("beavers", last.beavers))];
  const play = html("button", { class: "primary", form: "new-match" }, "Play");
  const form = html("form", { id: "new-match", onsubmit: begin, onchange: showRules },
    field("Game", select("game", GAMES, last.game)),
    moneyRules,
    field("Level", select("level", levels.map((level) => [level, capital(level)]), last.level)),
    field("Network", select("opponent", opponents.map((name) => [name, name]), last.opponent)));

  function showRules() {
    for (const rule of moneyRules) rule.hidden = valuesOf(form).game !== "money";
  }

  async function begin(event) {
    event.preventDefault();
    const { game, level, opponent, jacoby, beavers } = valuesOf(form);
    const rules = game === "money" ? { jacoby, beavers } : game === "cubeless" ? { cube: false } : { length: Number(game) };
    remember("lobby", valuesOf(form));
    play.disabled = true;
    try {
      location.hash = `#/match/${(await call("matches", { level, opponent, ...rules }, signal)).key}`;
    } catch (error) {
      play.disabled = false;
      throw error;
    }
  }

  const stage = new Stage(signal);
  stage.show({ ...start, names: ["You", "tdgammon"] });
  put(stage.status, "A network that taught itself backgammon.");
  put(stage.buttons, play);
  put(stage.panel, card("New game", form), matches.length > 0 && card("Your matches", html("ul", { class: "list" }, matches.map(listed))));
  showRules();
}

const listed = (match) => html("li", {}, html("a", { href: `#/match/${match.key}` },
  html("span", {}, `${stakes(match)} · ${match.level}`),
  html("span", { class: "muted" }, match.is_over ? "Finished" : "Resume"),
  html("strong", {}, match.score.join("–"))));
