// Numbers and terms as players say them.

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const signed = (value, digits = 3) => (value < 0 ? "−" : "+") + Math.abs(value).toFixed(digits);
export const perCent = (chance) => `${(100 * chance).toFixed(1)}%`;
export const points = (count) => `${count} point${count === 1 ? "" : "s"}`;
export const rolled = (dice) => (dice ? `${Math.max(...dice)}${Math.min(...dice)}` : "");

export function stakes({ length, uses_cube = true, jacoby, beavers, crawford }) {
  const kind = length ? `Match to ${length}` : uses_cube ? "Money game" : "No cube";
  return [kind, crawford && "Crawford game", jacoby && "Jacoby", beavers && "beavers"].filter(Boolean).join(" · ");
}
