// The review of a match that was played here, or uploaded.

import { call, follow } from "./api.js";
import { colourOf } from "./board.js";
import { chart } from "./chart.js";
import { button, card, html, muted, onKeys, put, table } from "./dom.js";
import { Stage } from "./stage.js";
import { rolled, signed, stakes } from "./words.js";

/** `key` names a match, or "job-" and the key of a review that is under way or done. */
export async function review(key, signal) {
  const { start } = await call("lobby", undefined, signal);
  const stage = new Stage(signal), progress = html("div");
  const upload = async (file) => { location.hash = `#/review/job-${await call("reviews", file, signal)}`; };
  const chooser = html("input", { type: "file", accept: ".mat,.txt,.sgf", onchange: ({ target }) => target.files[0] && upload(target.files[0]) });
  const another = card("Review a match", html("label", { class: "stacked" }, "A .mat, .txt or .sgf file, of up to 1 MiB", chooser), progress);
  document.addEventListener("dragover", (event) => event.preventDefault(), { signal });
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    if (event.dataTransfer.files[0]) upload(event.dataTransfer.files[0]);
  }, { signal });
  stage.show({ ...start, names: ["Player 1", "Player 2"] });
  put(stage.status, "Choose a match file, or drop one here.");
  put(stage.panel, another);
  if (!key) return;

  const job = key.startsWith("job-") ? key.slice(4) : await call(`matches/${encodeURIComponent(key)}/review`, {}, signal);
  put(stage.status, "Judging every decision at 2-ply.");
  const found = await follow(encodeURIComponent(job), "Reviewing", progress, signal);
  if (found) present(found, stage, another, signal);
  else put(stage.status, "The review was cancelled.");
}

function present(found, stage, another, signal) {
  const { errors, players, length, score, mat } = found, names = players.map(({ name }) => name);
  const course = html("div");
  const rows = errors.map((error, index) => button([
    html("span", { class: `chip ${colourOf(error.side)}`, role: "img", "aria-label": error.player }),
    html("span", { class: "muted", title: "Game and move" }, `${error.game}·${error.move}`),
    html("span", {}, html("b", {}, rolled(error.dice)), ` ${error.played}`),
    html("span", { class: "muted" }, error.severity ?? "illegal"),
    html("strong", {}, error.loss.toFixed(3)),
  ], () => go(index)));
  const previous = button("Previous", () => go(current - 1)), next = button("Next error", () => go(current + 1), { class: "primary" });
  const analyse = html("a", { class: "button" }, "Analyse");
  let current = 0;

  function go(index) {
    if (!errors[index]) return;
    current = index;
    const { state, side, played_steps, best_steps, played, best, game, move } = errors[index];
    const arrow = (steps, kind) => ({ sides: state.sides, side, steps, kind });
    stage.show({ ...state, names, near: side, arrows: [arrow(played_steps, "played"), arrow(best_steps, "best")] });
    put(stage.status, html("small", { class: "muted" }, `Game ${game}, move ${move} · ${stakes(state)}`),
      html("span", { class: "key played" }, `Played ${played}`), html("span", { class: "key best" }, `Better ${best}`));
    put(course, chart(found, index, go));
    rows.forEach((row, number) => row.setAttribute("aria-pressed", `${number === index}`));
    list.scrollTop = rows[index].offsetTop - list.clientHeight / 2;
    analyse.href = `#/position/${encodeURIComponent(state.xgid)}`;
    previous.disabled = index === 0;
    next.disabled = index === errors.length - 1;
  }

  const list = html("ul", { class: "list errors" }, rows.map((row) => html("li", {}, row)));
  const file = mat && URL.createObjectURL(new Blob([mat]));
  put(course, chart(found, -1, go));
  put(stage.panel,
    card(`${names[0]} ${score.join("–")} ${names[1]}`,
      table(["Player", "PR", "Error rate", "Luck"], players.map(({ name, pr, error_rate, luck }) => [name, pr.toFixed(1), error_rate.toFixed(1), signed(luck, 2)])),
      muted(`${length ? "Chance of winning" : "Expected lead in points"}: ${names[0]}`), course,
      file && html("a", { class: "button", href: file, download: "match.mat" }, "Download .mat")),
    errors.length > 0 && card(`Errors: ${errors.length}`, list), another);
  put(stage.status, "No decision lost 0.03 or more.");
  stage.show({ ...stage.board.view, names, score, length });
  put(stage.buttons, errors.length > 0 && [analyse, previous, next]);
  onKeys({ ArrowLeft: () => go(current - 1), ArrowRight: () => go(current + 1) }, signal);
  go(0);
}
