// The course of a match, roll by roll, with its errors.

import { svg } from "./dom.js";

const WIDTH = 360, HEIGHT = 140, LEFT = 38, TOP = 10, ACROSS = WIDTH - LEFT - 8, DOWN = HEIGHT - 2 * TOP;

export function chart({ standing, length, first_rolls, errors }, current, choose) {
  const reach = Math.ceil(standing.reduce((most, value) => Math.max(most, Math.abs(value)), 1));
  const [low, high] = length ? [0, 1] : [-reach, reach], middle = (low + high) / 2;
  const x = (roll) => LEFT + (ACROSS * roll) / Math.max(standing.length - 1, 1);
  const y = (value) => TOP + (DOWN * (high - value)) / (high - low);
  const course = standing.map((value, roll) => `${x(roll)},${y(value)}`).join(" ");
  const marks = errors.map((error, index) => svg("path", {
    class: `error side-${error.side}${index === current ? " current" : ""}`,
    d: error.side ? "M0 -5L5 0 0 5 -5 0z" : "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0",
    transform: `translate(${x(error.roll)} ${y(standing[error.roll] ?? middle)}) scale(${index === current ? 1.6 : 1})`,
    onclick: () => choose(index),
  }));
  return svg("svg", { class: "chart", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "The course of the match" },
    [low, middle, high].map((tick) => [
      svg("path", { class: "rule", d: `M${LEFT} ${y(tick)}h${ACROSS}` }),
      svg("text", { x: LEFT - 6, y: y(tick) }, length ? `${100 * tick}%` : tick),
    ]),
    first_rolls.map((roll) => svg("path", { class: "rule", d: `M${x(roll)} ${TOP}v${DOWN}` })),
    svg("polygon", { class: "area", points: `${LEFT},${y(middle)} ${course} ${LEFT + ACROSS},${y(middle)}` }),
    svg("polyline", { class: "course", points: course }),
    marks, marks[current]);
}
