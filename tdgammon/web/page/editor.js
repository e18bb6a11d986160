// The position editor. The address always links to the position on the board.

import { adviceTable, rolloutTable } from "./advice.js";
import { call, follow } from "./api.js";
import { colourOf } from "./board.js";
import { button, card, checkbox, field, html, put, select } from "./dom.js";
import { FAR_OFF, spotOf } from "./geometry.js";
import { Hand } from "./hand.js";
import { valuesOf } from "./settings.js";
import { Stage } from "./stage.js";
import { OFF, moved } from "./turn.js";
import { capital, stakes } from "./words.js";

const START = "4HPwATDgc/ABMA";
const SPOTS = Array.from({ length: FAR_OFF + 1 }, (_, spot) => spot);
const ROLLS = [1, 2, 3, 4, 5, 6].flatMap((high) => Array.from({ length: high }, (_, low) => `${high}${low + 1}`));

export async function position(id, signal) {
  const read = (id) => call("positions/read", { id }, signal);
  const start = await read(START), editor = new Editor(signal, start, read);
  await editor.load(id ? await read(id) : start);
}

class Editor {
  brush = "move";
  asking = new AbortController(); // what has been asked about the present position

  constructor(signal, start, read) {
    this.signal = signal;
    this.state = start;
    this.stage = new Stage(signal, () => this.load(this.state));
    this.hand = new Hand(this.stage.board, signal);
    [this.advice, this.rollout, this.progress, this.ids] = Array.from({ length: 4 }, () => html("div"));
    this.form = html("form", { class: "pairs", onchange: () => this.change(this.stakesInForm()), onsubmit: (event) => event.preventDefault() });
    const pasted = html("input", { "aria-label": "XGID or GNU ID", placeholder: "Paste an XGID or a GNU ID", required: true, spellcheck: "false" });
    const onsubmit = async (event) => {
      event.preventDefault();
      await this.load(await read(pasted.value));
    };
    const trials = select("trials", [1296, 7776, 46656].map((count) => [count, `${count.toLocaleString("en")} trials`]));
    trials.ariaLabel = "Trials";
    this.rollOutButton = button("Roll out", () => this.rollOut(Number(trials.value)));
    const empty = [0, 1].map(() => start.sides[0].map((_, place) => (place === OFF ? 15 : 0)));
    put(this.stage.panel,
      card("Analysis", this.advice, this.rollout, this.progress, html("div", { class: "buttons small" }, trials, this.rollOutButton)),
      card("Position", html("form", { class: "buttons paste", onsubmit }, pasted, html("button", {}, "Load")), this.form,
        html("div", { class: "buttons small" },
          button("Starting position", () => this.load(start)), button("Clear", () => this.change({ sides: empty })),
          button("Copy link", () => navigator.clipboard.writeText(location.href))),
        this.ids));
    signal.addEventListener("abort", () => this.asking.abort());
    addEventListener("beforeunload", () => this.asking.abort(), { signal });
    this.draw();
  }

  get names() { return [0, 1].map((side) => capital(colourOf(side))); }

  load(state) {
    const { names } = this, number = (name, value, max) => html("input", { type: "number", name, value, min: 0, max });
    const cubes = Array.from({ length: 13 }, (_, power) => [2 ** power, 2 ** power]);
    put(this.form,
      field("On roll", select("turn", names.map((name, side) => [side, name]), state.turn)),
      field("Dice", select("dice", [["", "Not rolled"], ...ROLLS.map((roll) => [roll, roll])], state.dice?.toSorted().reverse().join(""))),
      field("Cube", select("cube", cubes, state.cube)),
      field("Owner", select("owner", [["", "Centred"], ...names.map((name, side) => [side, name])], state.owner)),
      field(`${names[0]} has`, number("near", state.score[0])),
      field(`${names[1]} has`, number("far", state.score[1])),
      field("Match to (0: money)", number("length", state.length, 64)),
      field("Crawford", checkbox("crawford", state.crawford)),
      field("Jacoby", checkbox("jacoby", state.jacoby)),
      field("Beavers", checkbox("beavers", state.beavers)));
    return this.change(state);
  }

  stakesInForm() {
    const { turn, dice, cube, owner, near, far, length, ...rules } = valuesOf(this.form);
    return {
      ...rules, turn: Number(turn), cube: Number(cube), length: Number(length), score: [Number(near), Number(far)],
      dice: dice ? [...dice].map(Number) : null, owner: owner ? Number(owner) : null,
    };
  }

  /** A position may be impossible on its way to being set up: that is said, and is no error. */
  async change(changes) {
    this.state = { ...this.state, ...changes, doubled: false };
    this.asking.abort();
    const { signal } = (this.asking = new AbortController());
    for (const box of [this.advice, this.rollout, this.ids]) put(box);
    this.rollOutButton.disabled = true;
    this.draw();
    const { sides, turn, score, length, crawford, jacoby, beavers, cube, owner, dice } = this.state;
    const { problem, xgid, gnu_id } = await call("positions/write", { sides, turn, score, length, crawford, jacoby, beavers, cube, owner, dice }, signal);
    put(this.stage.status, problem ? `${capital(problem)}.` : `${this.names[turn]} is on roll · ${stakes(this.state)}`);
    if (problem) return;
    this.xgid = xgid;
    this.rollOutButton.disabled = false;
    history.replaceState(null, "", `#/position/${encodeURIComponent(xgid)}`);
    put(this.ids, html("code", { id: "xgid" }, xgid), html("code", {}, gnu_id));
    this.advise(await call("hints", { id: xgid }, signal), 0);
  }

  advise(advice, chosen) {
    const { sides, turn } = this.state;
    put(this.advice, turn === 1 && advice.plays && html("p", { class: "muted" }, `Points are numbered from ${this.names[1]}’s side.`),
      adviceTable(advice, chosen, (index) => this.advise(advice, index)));
    if (advice.plays) this.stage.show({ ...this.stage.board.view, arrows: [{ sides, side: turn, steps: advice.plays[chosen].steps, kind: "best" }] });
  }

  async rollOut(trials) {
    const { signal } = this.asking;
    this.rollOutButton.disabled = true;
    try {
      const job = await call("rollouts", { id: this.xgid, trials }, signal);
      await follow(job, "Rolling out", this.progress, signal, (estimates) => put(this.rollout, rolloutTable(estimates)));
    } finally {
      if (!signal.aborted) this.rollOutButton.disabled = false;
    }
  }

  draw() {
    const { board } = this.stage, { names } = this;
    this.stage.show({ ...this.state, names });
    const brushes = [["move", "Move"], [0, `+ ${names[0]}`], [1, `+ ${names[1]}`], ["remove", "Remove"]];
    put(this.stage.buttons, brushes.map(([brush, label]) => button(label, () => {
      this.brush = brush;
      this.draw();
    }, { "aria-pressed": `${brush === this.brush}` })));
    this.hand.offer(this.brush === "move" ? {
      isFree: true,
      sources: SPOTS.filter((spot) => board.holder(spot)),
      targets: (source) => SPOTS.filter((spot) => spot !== source && this.placeFor(board.holder(source).side, spot) >= 0),
      move: (source, target) => {
        const { side, place } = board.holder(source);
        this.shift(side, place, this.placeFor(side, target));
      },
    } : { tap: (spot) => this.paint(spot) });
  }

  /** The side's own number for a spot, or -1 if it cannot have a checker there. */
  placeFor(side, spot) {
    if (this.stage.board.holder(spot)?.side === 1 - side) return -1;
    return this.state.sides[side].findIndex((_, place) => spotOf(side === 0, place) === spot);
  }

  paint(spot) {
    const held = this.stage.board.holder(spot), side = this.brush;
    if (held && held.side !== side) this.shift(held.side, held.place, OFF);
    else if (side === "remove" || this.placeFor(side, spot) < 0) return;
    else if (this.state.sides[side][OFF]) this.shift(side, OFF, this.placeFor(side, spot));
    else put(this.stage.status, `All 15 of ${this.names[side]}’s checkers are on the board.`);
  }

  shift(side, source, target) { this.change({ sides: moved(this.state.sides, side, [[source, target, false]]) }); }
}
