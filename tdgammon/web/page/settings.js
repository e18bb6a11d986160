// The player's preferences, kept in the browser.

const form = document.querySelector("#settings");

export const recall = (name) => JSON.parse(localStorage.getItem(`tdgammon.${name}`) ?? "{}");
export const remember = (name, value) => localStorage.setItem(`tdgammon.${name}`, JSON.stringify(value));

const property = (control) => (control.type === "checkbox" ? "checked" : "value");
export const valuesOf = ({ elements }) =>
  Object.fromEntries([...elements].filter((control) => control.name).map((control) => [control.name, control[property(control)]]));

export const settings = recall("settings");
export const onSettings = (listener, signal) => form.addEventListener("change", listener, { signal });

function adopt() {
  remember("settings", Object.assign(settings, valuesOf(form)));
  document.documentElement.style.colorScheme = settings.theme;
}

for (const control of form.elements) control[property(control)] = settings[control.name] ?? control[property(control)];
onSettings(adopt);
adopt();
