// The board in SVG. Its 30 checkers persist, so that any change of position is animated.

import { put, svg } from "./dom.js";
import {
  EDGE, FAR_BAR, FAR_OFF, HALF, HEIGHT, MIDDLE, POINT, RADIUS, WIDTH,
  barX, centre, column, halvesX, isPoint, isTray, room, spotOf,
} from "./geometry.js";
import { settings } from "./settings.js";
import { BAR, OFF, moved } from "./turn.js";

const SPOTS = Array.from({ length: FAR_OFF + 1 }, (_, spot) => spot);
const PIPS = { 1: [4], 2: [2, 6], 3: [2, 4, 6], 4: [0, 2, 6, 8], 5: [0, 2, 4, 6, 8], 6: [0, 2, 3, 5, 6, 8] };
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

export const colourOf = (side) => ((side === 0) === (settings.colour === "light") ? "light" : "dark");
const translate = ({ x, y }) => `translate(${x}px, ${y}px)`;
const box = (x, y, width, height, attributes) =>
  svg("rect", { x: x - width / 2, y: y - height / 2, width, height, ...attributes });

export class Board {
  #stacks = [0, 1].map(() => Array.from({ length: BAR + 1 }, (_, place) => (place === OFF ? newCheckers() : [])));
  #layers = Object.fromEntries(["wood", "checkers", "dice", "arrows", "marks", "counts"].map((name) => [name, svg("g", { "aria-hidden": "true" })]));
  #home;
  spots = SPOTS.map((spot) => svg("rect", { class: "spot", "data-spot": spot, rx: 8 }));
  element = svg("svg", { class: "board", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "The board" },
    Object.values(this.#layers), this.spots);

  /** `view` is a state from the server, and perhaps `near`, `usedDice`, `uses_cube` and `arrows`. */
  show(view) {
    this.view = { near: 0, usedDice: [], uses_cube: true, arrows: [], ...view };
    if (this.#home !== settings.home) this.#drawWood();
    this.view.sides.forEach((counts, side) => this.#arrange(side, counts));
    put(this.#layers.counts, SPOTS.map((spot) => this.#label(spot)));
    put(this.#layers.dice, this.#cube(), this.#dice());
    put(this.#layers.arrows, this.view.arrows.map((play) => this.#arrows(play)));
  }

  /** Who has checkers on a spot, if anyone, and how many. */
  holder(spot) {
    for (const side of [0, 1]) {
      const place = this.view.sides[side].findIndex((count, place) => count && this.#spot(side, place) === spot);
      if (place >= 0) return { side, place, count: this.view.sides[side][place] };
    }
  }

  /** Ring the checkers that can move, the one picked up, and where it can land. */
  mark({ sources, picked, targets }) {
    const ring = (spot, kind, height) => {
      const { x, y } = centre(spot, height);
      return isTray(spot) ? box(x, y, 60, 20, { rx: 6, class: kind }) : svg("circle", { cx: x, cy: y, r: RADIUS - 1, class: kind });
    };
    const landing = (spot) => (this.holder(spot)?.side === this.holder(picked).side ? this.holder(spot).count : 0);
    put(this.#layers.marks,
      sources.map((spot) => ring(spot, spot === picked ? "picked" : "source", this.holder(spot).count - 1)),
      targets.map((spot) => ring(spot, "target", landing(spot))));
  }

  /** Hold a spot's top checker under the pointer, until the next `show`. */
  carry(spot, event) {
    const { side, place } = this.holder(spot), checker = this.#stacks[side][place].at(-1);
    checker.at = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.element.getScreenCTM().inverse());
    checker.style.transform = translate(checker.at);
    checker.classList.remove("off");
    if (checker.nextSibling) this.#layers.checkers.append(checker);
  }

  #spot(side, place) { return spotOf(side === this.view.near, place); }

  #drawWood() {
    this.#home = settings.home;
    const felt = halvesX().map((x) => box(x, MIDDLE, HALF, HEIGHT - 2 * EDGE, { class: "felt", rx: 4 }));
    put(this.#layers.wood, svg("rect", { class: "frame", width: WIDTH, height: HEIGHT, rx: 16 }), felt, SPOTS.map((spot) => {
      const { x, edge, down } = column(spot), reach = MIDDLE - EDGE - 36;
      const area = { x: x - POINT / 2, y: down > 0 ? edge : edge - reach, width: POINT, height: reach };
      for (const [name, value] of Object.entries(area)) this.spots[spot].setAttribute(name, value);
      if (!isPoint(spot)) return isTray(spot) && svg("rect", { ...area, class: "tray", rx: 6 });
      return [
        svg("path", { class: `point-${spot % 2}`, d: `M${x - POINT / 2 + 1} ${edge}h${POINT - 2}L${x} ${edge + down * 280}z` }),
        svg("text", { class: "number", x, y: edge - (down * EDGE) / 2 }, spot),
      ];
    }));
  }

  #arrange(side, counts) {
    const stacks = this.#stacks[side];
    const lifted = stacks.flatMap((stack, place) => stack.splice(counts[place]));
    stacks.forEach((stack, place) => {
      while (stack.length < counts[place]) stack.push(lifted.shift());
      stack.forEach((checker, height) => {
        const from = checker.at, to = centre(this.#spot(side, place), height);
        checker.setAttribute("class", `checker ${colourOf(side)}${place === OFF ? " off" : ""}`);
        if (from?.x === to.x && from?.y === to.y) return;
        checker.at = to;
        checker.style.transform = translate(to);
        this.#layers.checkers.append(checker);
        const duration = stillness.matches ? 0 : 220 * settings.pace;
        if (from) checker.animate({ transform: [translate(from), translate(to)] }, { duration, easing: "ease-out" });
      });
    });
  }

  #label(spot) {
    const held = this.holder(spot);
    const name = { [OFF]: "Off", [BAR]: "Bar", [FAR_BAR]: "Opponent’s bar", [FAR_OFF]: "Opponent’s off" }[spot] ?? `Point ${spot}`;
    this.spots[spot].setAttribute("aria-label", `${name}: ${held ? `${held.count} ${colourOf(held.side)}` : "empty"}`);
    if (!held) return null;
    if (isTray(spot)) return svg("text", { class: "number", x: column(spot).x, y: MIDDLE - column(spot).down * 20 }, held.count);
    if (held.count <= room(spot)) return null;
    const { x, y } = centre(spot, held.count);
    return svg("g", { class: `count ${colourOf(held.side)}` }, svg("circle", { cx: x, cy: y, r: 22 }), svg("text", { x, y }, held.count));
  }

  #cube() {
    const { cube, owner, doubled, turn, near, crawford, uses_cube } = this.view;
    if (!uses_cube || crawford) return null;
    const value = doubled ? 2 * cube : cube, size = doubled ? 68 : 50;
    const x = doubled ? halvesX()[turn === near ? 0 : 1] : barX();
    const y = doubled || owner === null ? MIDDLE : owner === near ? HEIGHT - EDGE - 26 : EDGE + 26;
    return svg("g", { class: "cube" }, box(x, y, size, size, { rx: 9 }), svg("text", { x, y, "font-size": value > 99 ? 19 : 0.58 * size }, value));
  }

  #dice() {
    const { dice, usedDice, turn, near } = this.view;
    if (!dice) return null;
    const faces = dice[0] === dice[1] ? [...dice, ...dice] : dice.toSorted().reverse();
    return faces.map((face, index) => {
      const x = halvesX()[turn === near ? 1 : 0] + 74 * (index - (faces.length - 1) / 2);
      const isUsed = faces.length > 2 ? index < usedDice.length : usedDice.includes(face);
      const pips = PIPS[face].map((pip) => svg("circle", { cx: x + 16 * ((pip % 3) - 1), cy: MIDDLE + 16 * (Math.floor(pip / 3) - 1), r: 6 }));
      return svg("g", { class: `die ${colourOf(turn)}${isUsed ? " used" : ""}` }, box(x, MIDDLE, 62, 62, { rx: 12 }), pips);
    });
  }

  /** A play's steps, from the position `sides` in which it was made. */
  #arrows({ sides, side, steps, kind }) {
    return steps.map((step, index) => {
      const counts = moved(sides, side, steps.slice(0, index))[side], [source, target] = step;
      const from = centre(this.#spot(side, source), counts[source] - 1), to = centre(this.#spot(side, target), counts[target]);
      const length = Math.hypot(to.x - from.x, to.y - from.y), angle = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
      return svg("g", { class: `arrow ${kind}`, transform: `translate(${from.x} ${from.y}) rotate(${angle})` },
        svg("circle", { r: 9 }), svg("line", { x1: 9, x2: length - 26 }), svg("path", { d: `M${length} 0l-28 -16v32z` }));
    });
  }
}

/** Light checkers bear a ring and dark ones a diamond, so that colour is not the only cue. */
function newCheckers() {
  return Array.from({ length: 15 }, () => svg("g", {},
    svg("circle", { r: RADIUS - 1 }), svg("circle", { class: "ring", r: 16 }),
    svg("path", { class: "diamond", d: "M0 -15L15 0 0 15 -15 0z" }), box(0, 0, 54, 16, { rx: 5 })));
}
