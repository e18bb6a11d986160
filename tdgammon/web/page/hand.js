// Picking checkers up and putting them down: by click, by drag, or by keyboard.

import { onKeys } from "./dom.js";

const NOTHING = { sources: [], targets: () => [] };

export class Hand {
  #offer = NOTHING;
  #picked = null;
  #press = null;

  constructor(board, signal) {
    this.board = board;
    const listen = (target, type, listener) => target.addEventListener(type, listener, { signal });
    listen(board.element, "pointerdown", (event) => this.#down(event));
    listen(window, "pointermove", (event) => this.#drag(event));
    listen(window, "pointerup", (event) => this.#up(event));
    listen(window, "pointercancel", () => this.#letGo());
    listen(board.element, "keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      this.#tap(Number(event.target.dataset.spot), this.#picked);
      if (this.#picked !== null) this.#focus(1);
    });
    onKeys({ ArrowRight: () => this.#focus(1), ArrowLeft: () => this.#focus(-1) }, signal);
    listen(document, "keydown", (event) => event.key === "Escape" && this.#letGo());
  }

  /**
   * Say what may be done now: `sources`, `targets(source)`, `move(source, target)`, and perhaps
   * `again(source)` for a second click. With `tap(spot)`, every spot is a plain button instead.
   */
  offer(offer = NOTHING) {
    this.#offer = { ...NOTHING, ...offer };
    this.#press = null;
    this.#pick(null);
  }

  /** Move the focus along the spots that can be chosen, from the rear forwards. */
  #focus(direction) {
    const spots = this.board.spots.filter((spot) => spot.hasAttribute("tabindex")).reverse();
    const at = spots.indexOf(document.activeElement);
    spots.at(at < 0 ? 0 : (at + direction) % spots.length)?.focus();
  }

  get #targets() { return this.#picked === null ? [] : this.#offer.targets(this.#picked); }

  #pick(spot) {
    this.#picked = spot;
    const { sources, tap, isFree } = this.#offer, targets = this.#targets;
    const shown = spot === null ? sources : [spot], hadFocus = this.board.element.contains(document.activeElement);
    this.board.mark({ sources: isFree && spot === null ? [] : shown, picked: spot, targets: isFree ? [] : targets });
    this.board.spots.forEach((element, number) => {
      const isLive = Boolean(tap) || shown.includes(number) || targets.includes(number);
      element.setAttribute("role", isLive ? "button" : "img");
      element.classList.toggle("lit", !isFree && targets.includes(number));
      isLive ? element.setAttribute("tabindex", 0) : element.removeAttribute("tabindex");
    });
    if (hadFocus && !document.activeElement.hasAttribute("tabindex")) this.#focus(1);
  }

  #tap(spot, pickedBefore) {
    if (this.#offer.tap) this.#offer.tap(spot);
    else if (this.#targets.includes(spot)) this.#offer.move(this.#picked, spot);
    else if (spot !== pickedBefore) this.#pick(this.#offer.sources.includes(spot) ? spot : null);
    else if (this.#offer.again) this.#offer.again(spot);
    else this.#pick(null);
  }

  #down(event) {
    if (event.button !== 0) return;
    const spot = Number(event.target.dataset.spot);
    this.#press = { spot, x: event.clientX, y: event.clientY, pickedBefore: this.#picked, isDrag: false };
    if (this.#offer.sources.includes(spot) && !this.#targets.includes(spot)) this.#pick(spot);
  }

  #drag(event) {
    const press = this.#press;
    if (!press || !this.#offer.sources.includes(press.spot)) return;
    if (!press.isDrag && Math.hypot(event.clientX - press.x, event.clientY - press.y) < 8) return;
    if (!press.isDrag) this.#pick(press.spot);
    press.isDrag = true;
    this.board.carry(press.spot, event);
  }

  #up(event) {
    const press = this.#press;
    this.#press = null;
    if (!press || Number.isNaN(press.spot)) return;
    if (!press.isDrag) return this.#tap(press.spot, press.pickedBefore);
    const spot = Number(document.elementFromPoint(event.clientX, event.clientY)?.dataset.spot);
    if (this.#targets.includes(spot)) this.#offer.move(press.spot, spot);
    else this.board.show(this.board.view);
  }

  #letGo() {
    this.#press = null;
    this.board.show(this.board.view);
    this.#pick(null);
  }
}
