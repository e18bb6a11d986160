// A match against the engine. The server holds it; only the steps not yet confirmed live here.

import { adviceTable } from "./advice.js";
import { call, sleep } from "./api.js";
import { button, card, confirmed, html, muted, onKeys, put } from "./dom.js";
import { Hand } from "./hand.js";
import { settings } from "./settings.js";
import { Stage } from "./stage.js";
import { Turn, moved } from "./turn.js";
import { points, rolled, stakes } from "./words.js";

const YOU = 0, ENGINE = 1;

export async function match(key, signal) {
  const view = await call(`matches/${encodeURIComponent(key)}`, undefined, signal);
  await new Table(signal).open(view);
}

class Table {
  isBusy = false;
  advice = null; // a hint, with the index of the play that is drawn
  caution = null; // the tutor's verdict, with the decision that it holds up

  constructor(signal) {
    this.signal = signal;
    this.stage = new Stage(signal, () => this.isBusy || this.draw());
    this.hand = new Hand(this.stage.board, signal);
    this.cards = Object.fromEntries(["advice", "match", "log", "dice"].map((name) => [name, html("div", { class: `${name}-card` })]));
    put(this.stage.panel, Object.values(this.cards));
    onKeys({ u: () => this.undo(), Backspace: () => this.undo(), h: () => this.hint() }, signal);
    this.otherTabs = new BroadcastChannel("tdgammon");
    this.otherTabs.onmessage = ({ data }) => data === this.match.key && !this.isBusy && this.reload();
    signal.addEventListener("abort", () => this.otherTabs.close());
  }

  get path() { return `matches/${this.match.key}`; }
  get inPlay() { return !this.match.between_games && !this.match.is_over; }

  /** Show the match as it stands, and go on where the player has no choice. */
  async open(match, isLeading = true) {
    Object.assign(this, { match, turn: match.steps && new Turn(match.steps), advice: null, caution: null, isBusy: false });
    this.drawPanel();
    this.draw();
    if (!isLeading || match.is_over) return;
    if (match.revision === 0) return this.decide({ kind: "start" }); // only now that the hash is on the page
    if (!this.turn?.isComplete && !(this.turn?.isForced && settings.forced)) return;
    this.wait(this.turn.isComplete ? `You cannot move with ${rolled(match.state.dice)}.` : "Your play is forced.");
    await this.pause(this.turn.isComplete ? 1100 : 600);
    while (!this.turn.isComplete) {
      this.turn.step();
      this.drawBoard();
      await this.pause(280);
    }
    await this.confirm(false);
  }

  async reload() { await this.open(await call(this.path, undefined, this.signal), false); }

  pause(milliseconds) { return sleep(milliseconds * settings.pace, this.signal); }

  wait(status) {
    this.isBusy = true;
    this.hand.offer();
    for (const control of this.stage.buttons.children) control.disabled = true;
    if (status) put(this.stage.status, status);
  }

  async decide(decision, careful = false) {
    this.wait();
    let answer;
    try {
      answer = await call(this.path, { ...decision, careful, revision: this.match.revision }, this.signal);
    } catch (error) {
      this.isBusy = false;
      this.draw();
      if (error.status === 409) return this.reload();
      throw error;
    }
    if (answer.caution) return this.askAgain(decision, answer.caution);
    this.otherTabs.postMessage(answer.key);
    await this.replay(answer);
    await this.open(answer);
  }

  async askAgain(decision, caution) {
    this.isBusy = false;
    this.caution = caution.points ? null : { ...caution, decision };
    this.draw();
    if (caution.points && (await confirmed(`Resign this game for ${points(caution.points)}?`, "Resign"))) await this.decide(decision);
  }

  /** Act out what the engine has done since the last view. */
  async replay(next) {
    const news = next.log.slice(next.game === this.match.game ? this.match.log.length : 0);
    let sides = news.reduce((after, { side, steps }) => moved(after, side, steps, -1), next.state.sides);
    put(this.cards.advice);
    for (const { side, dice, steps, text } of news) {
      const show = (usedDice) => this.show({ ...next.state, score: this.match.state.score, doubled: false, sides, turn: side, dice, usedDice });
      if (side === YOU) {
        sides = moved(sides, side, steps);
      } else if (dice) {
        put(this.stage.status, `tdgammon rolls ${rolled(dice)}${steps.length ? "" : " and cannot move"}.`);
        show([]);
        await this.pause(steps.length ? 550 : 1100);
        for (const step of steps) {
          sides = moved(sides, side, [step]);
          show([]);
          await this.pause(330);
        }
      } else if (!next.state.doubled) {
        put(this.stage.status, `tdgammon: ${text.toLowerCase()}.`);
        await this.pause(900);
      }
    }
  }

  confirm(careful = settings.tutor) {
    return this.decide({ kind: "play", steps: this.turn.steps.map((step) => step.slice(0, 2)) }, careful);
  }

  /** Change the unconfirmed play. */
  edit(change) {
    if (this.isBusy) return;
    this.caution = null;
    change();
    this.draw();
  }

  undo() { this.edit(() => this.turn?.undo()); }

  async hint() {
    if (this.isBusy || !this.inPlay) return;
    const { state, uses_cube, revision } = this.match;
    const advice = await call("hints", { id: state.xgid, cubeless: !uses_cube }, this.signal);
    if (this.match.revision === revision) this.showAdvice(advice, 0);
  }

  showAdvice(advice, chosen) {
    this.edit(() => {
      this.turn?.reset();
      this.advice = { ...advice, chosen };
    });
  }

  show(view) {
    const { level, opponent, uses_cube } = this.match;
    this.stage.show({ ...view, uses_cube, names: ["You", `tdgammon · ${level}${opponent === "deep" ? "" : ` · ${opponent}`}`] });
  }

  drawBoard() {
    const { state, log } = this.match, steps = this.turn?.steps ?? [];
    const advised = this.caution?.steps ?? (steps.length ? null : this.advice?.plays?.[this.advice.chosen].steps);
    const last = log.findLast(({ dice }) => dice), arrows = [];
    if (advised) arrows.push({ sides: state.sides, side: YOU, steps: advised, kind: "best" });
    else if (last?.side === ENGINE) arrows.push({ sides: moved(state.sides, ENGINE, last.steps, -1), side: ENGINE, steps: last.steps, kind: "last" });
    const dice = state.dice ? {} : last?.side === ENGINE && !state.doubled ? { dice: last.dice, turn: ENGINE } : {};
    this.show({ ...state, ...dice, sides: this.caution ? state.sides : moved(state.sides, YOU, steps), usedDice: this.caution ? [] : this.turn?.usedDice ?? [], arrows });
  }

  draw() {
    const { turn, advice, stage } = this, [status, ...buttons] = this.controls();
    this.drawBoard();
    this.hand.offer(turn && !this.caution ? {
      sources: turn.sources,
      targets: (source) => [...turn.ways(source).keys()],
      move: (source, target) => this.edit(() => turn.move(source, target)),
      again: (source) => this.edit(() => turn.step(source)),
    } : undefined);
    put(stage.status, status);
    put(stage.buttons, buttons);
    put(this.cards.advice, advice && card("Hint", adviceTable(advice, advice.chosen, (index) => this.showAdvice(advice, index)),
      advice.plays && button("Make this play", () => this.edit(() => turn.follow(advice.plays[advice.chosen].steps)))));
    // Keep the keyboard where the next decision is.
    if (document.activeElement === document.body || (turn?.isComplete && stage.board.element.contains(document.activeElement))) {
      stage.buttons.querySelector(".primary:enabled")?.focus({ preventScroll: true });
    }
  }

  /** The status line, and then the buttons. */
  controls() {
    const { turn, caution, match: { state, result, is_over, key } } = this, primary = { class: "primary" };
    // The second click of a double click must not fall on the button that comes next.
    const once = (label, action, attributes) => button(label, (event) => event.detail > 1 || this.isBusy || action(), attributes);
    const decision = (label, kind, attributes) => once(label, () => this.decide({ kind }, settings.tutor), attributes);
    const hint = button("Hint", () => this.hint());
    if (caution) {
      const better = caution.kind === "play" ? "the arrows show" : "better is";
      return [html("span", { class: "tutor" }, `Tutor: ${caution.chosen} is ${caution.severity} (−${caution.loss.toFixed(3)}); ${better} ${caution.best}.`),
        once("Do it anyway", () => this.decide(caution.decision)), once("Try again", () => this.edit(() => turn?.reset()), primary)];
    }
    const outcome = result && `${["You win", "tdgammon wins"][result.winner]} ${points(result.points)}`;
    if (is_over) {
      const isWon = state.length > 0 && state.score.includes(state.length);
      return [isWon ? `${outcome}, and the match.` : "The session has ended.",
        html("a", { class: "button", href: "#/" }, "New game"), html("a", { class: "button primary", href: `#/review/${key}` }, "Review")];
    }
    if (!this.inPlay) return [result ? `${outcome}.` : "", decision(result ? "Next game" : "Start", "start", primary)];
    if (state.doubled) {
      return [`tdgammon doubles to ${2 * state.cube}.`, hint, decision("Pass", "pass"), state.beavers && decision("Beaver", "beaver"), decision("Take", "take", primary)];
    }
    if (!turn) return ["Your turn.", hint, decision("Double", "double"), decision("Roll", "roll", primary)];
    return [turn.isComplete ? "Confirm your play, or undo." : `Play your ${rolled(state.dice)}.`, hint,
      button("Undo", () => this.undo(), { disabled: !turn.steps.length }),
      once("Confirm", () => this.confirm(), { ...primary, disabled: !turn.isComplete })];
  }

  drawPanel() {
    const { match, path } = this, { state, log, hash, seed } = match;
    const end = async () => this.isBusy || ((await confirmed("End this session for good, and reveal its seed?", "End")) && this.decide({ kind: "end" }));
    put(this.cards.match, card(`${stakes({ ...state, ...match })} · game ${match.game}`, html("div", { class: "buttons small" },
      this.inPlay && button("Resign", () => this.isBusy || this.decide({ kind: "resign" }, true)),
      !this.inPlay && !match.is_over && button("End session", end),
      this.inPlay && html("a", { class: "button", href: `#/position/${encodeURIComponent(state.xgid)}` }, "Analyse"),
      !match.is_over && html("a", { class: "button", href: `#/review/${match.key}` }, "Review"),
      html("a", { class: "button", href: `api/${path}/file`, download: "" }, "Download .mat"))));
    const entries = html("ol", { class: "log", tabindex: 0, "aria-label": "Plays" }, log.map(({ side, dice, text }) =>
      html("li", { class: `side-${side}` }, dice && html("b", {}, rolled(dice)), text)));
    put(this.cards.log, card("Plays", html("div", { class: "log muted" }, html("span", {}, "You"), html("span", {}, "tdgammon")), entries));
    entries.scrollTop = entries.scrollHeight;
    put(this.cards.dice, card("Fair dice",
      muted("SHA-256 of the seed, fixed before the first roll:"), html("code", { id: "hash" }, hash),
      seed ? [muted("The seed:"), html("code", { id: "seed" }, seed), muted("Check every roll: ", html("kbd", {}, "tdgammon verify FILE.mat"))]
        : muted("The seed is shown when the match is over.")));
  }
}
