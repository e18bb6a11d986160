// What every page has: the board between its two players, a line of controls, and a side panel.

import { Board, colourOf } from "./board.js";
import { html, put } from "./dom.js";
import { onSettings } from "./settings.js";

export class Stage {
  board = new Board();
  status = html("p", { class: "status", role: "status" });
  buttons = html("div", { class: "buttons" });
  panel = html("aside");
  #players = [html("div", { class: "player" }), html("div", { class: "player" })];

  /** `redraw` is called when the settings change. */
  constructor(signal, redraw = () => this.show(this.board.view)) {
    const [near, far] = this.#players, controls = html("div", { class: "controls" }, this.status, this.buttons);
    put(document.querySelector("main"), html("div", { class: "stage" }, far, this.board.element, near, controls), this.panel);
    onSettings(redraw, signal);
  }

  /** `view` is the board's, with the players' `names`. */
  show(view) {
    this.board.show(view);
    this.#players.forEach((row, seat) => {
      const side = seat ^ this.board.view.near, pips = view.sides[side].reduce((sum, count, place) => sum + count * place, 0);
      put(row,
        html("span", { class: `chip ${colourOf(side)}`, role: "img", "aria-label": colourOf(side) }),
        html("strong", {}, view.names[side]),
        html("span", { class: "muted" }, `${pips} pips`),
        html("span", { class: "score", title: "Score" }, view.score[side], view.length > 0 && html("small", {}, ` / ${view.length}`)));
    });
  }
}
