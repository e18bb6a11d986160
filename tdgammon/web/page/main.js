// Shows the page that the address names, and any error that nobody caught.

import { position } from "./editor.js";
import { lobby } from "./lobby.js";
import { match } from "./match.js";
import { review } from "./review.js";
import { capital } from "./words.js";

const PAGES = new Map(Object.entries({ lobby, match, review, position }));
const problem = document.querySelector("#problem");
let visit = new AbortController();

async function route() {
  const [, page, ...rest] = location.hash.split("/"), name = PAGES.has(page) ? page : "lobby";
  visit.abort();
  visit = new AbortController();
  problem.hidden = true;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.dataset.pages.includes(name) ? "page" : null;
  await PAGES.get(name)(decodeURIComponent(rest.join("/")), visit.signal);
}

addEventListener("unhandledrejection", (event) => {
  const { name, message } = event.reason;
  if (name === "AbortError" || name === "Error") event.preventDefault(); // expected, unlike a TypeError
  if (name === "AbortError") return;
  problem.textContent = `${capital(message)}.`;
  problem.hidden = false;
});
for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => { problem.hidden = true; });
addEventListener("hashchange", route);
route();
