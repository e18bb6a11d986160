// Where things are on the board. Spots are the near player's places, 0 to 25, and two more.

import { settings } from "./settings.js";
import { BAR, OFF } from "./turn.js";

export const FAR_BAR = 26, FAR_OFF = 27;
export const WIDTH = 944, HEIGHT = 748, MIDDLE = HEIGHT / 2;
export const POINT = 64, RADIUS = 29, EDGE = 34, HALF = 6 * POINT;
const RIM = 16, BAR_X = RIM + HALF + POINT / 2, TRAY_X = WIDTH - RIM - POINT / 2;

const mirrored = (x) => (settings.home === "left" ? WIDTH - x : x);

export const barX = () => mirrored(BAR_X);
export const halvesX = () => [-1, 1].map((side) => mirrored(BAR_X + (side * (HALF + POINT)) / 2)).sort((a, b) => a - b);
export const isPoint = (spot) => spot > OFF && spot < BAR;
export const isTray = (spot) => spot === OFF || spot === FAR_OFF;
export const spotOf = (isNear, place) => (isNear ? place : ({ [OFF]: FAR_OFF, [BAR]: FAR_BAR }[place] ?? BAR - place));

/** A spot's middle line, the edge that it starts from, and whether it runs down (1) or up (-1). */
export function column(spot) {
  const down = spot > 12 && spot !== FAR_BAR ? 1 : -1;
  const index = spot > 12 ? spot - 13 : 12 - spot;
  const x = isPoint(spot) ? RIM + POINT * (index + (index > 5) + 0.5) : isTray(spot) ? TRAY_X : BAR_X;
  return { x: mirrored(x), edge: down > 0 ? EDGE : HEIGHT - EDGE, down };
}

/** How many checkers are drawn apart. A taller stack shows its count. */
export const room = (spot) => (isPoint(spot) ? 5 : isTray(spot) ? 15 : 3);

export function centre(spot, height) {
  const { x, edge, down } = column(spot), level = Math.min(Math.max(height, 0), room(spot) - 1);
  if (isTray(spot)) return { x, y: edge + down * (12 + 19 * level) };
  if (isPoint(spot)) return { x, y: edge + down * RADIUS * (1 + 2 * level) };
  return { x, y: MIDDLE - down * (64 + 2 * RADIUS * level) };
}
