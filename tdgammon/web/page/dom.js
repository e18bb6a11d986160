// Elements are built from nodes and text, never from markup, so that names stay text.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

export const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Replace an element's children. Lists are flattened, and false and null left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const button = (label, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, label);

export const card = (title, ...children) => html("section", { class: "card" }, html("h2", {}, title), children);

export const muted = (...children) => html("p", { class: "muted" }, children);

export const field = (label, control) => html("label", {}, label, control);

/** `options` are [value, label] pairs. */
export const select = (name, options, chosen) =>
  html("select", { name }, options.map(([value, label]) => html("option", { value, selected: `${value}` === `${chosen}` }, label)));

export const checkbox = (name, checked) => html("input", { type: "checkbox", name, checked: Boolean(checked) });

export function table(headings, rows) {
  const head = html("tr", {}, headings.map((heading) => html("th", { scope: "col" }, heading)));
  const body = rows.map((cells) => html("tr", {}, cells.map((cell) => html("td", {}, cell))));
  return html("table", {}, html("thead", {}, head), html("tbody", {}, body));
}

/** Bind keys for as long as `signal` lives, except while the user types or has a dialog open. */
export function onKeys(actions, signal) {
  const listener = (event) => {
    const action = actions[event.key] ?? actions[event.key?.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog")) return;
    event.preventDefault();
    action();
  };
  document.addEventListener("keydown", listener, { signal });
}

export function confirmed(question, yes) {
  const choices = html("form", { method: "dialog", class: "buttons" },
    html("button", { value: "" }, "Cancel"), html("button", { value: "yes", class: "primary" }, yes));
  const dialog = html("dialog", { class: "card", "aria-label": question }, html("p", {}, question), choices);
  document.querySelector("main").append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}
