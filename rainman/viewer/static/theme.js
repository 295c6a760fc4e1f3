// Light and dark: the system's choice, until the user makes their own.

import { byId } from "./dom.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function isDark() {
  const chosen = localStorage.getItem("theme");
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

function apply() {
  document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
  byId("theme").textContent = isDark() ? "Light" : "Dark";
  dispatchEvent(new Event("themechange"));
}

export function startTheme() {
  systemIsDark.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    const wantsDark = !isDark();
    if (wantsDark === systemIsDark.matches) localStorage.removeItem("theme");
    else localStorage.setItem("theme", wantsDark ? "dark" : "light");
    apply();
  });
  apply();
}

/** @type {Map<string, string>} */
const colours = new Map();
addEventListener("themechange", () => colours.clear());

/**
 * A colour of the style sheet, resolved for the canvas. It fades towards the stage and stays
 * opaque, so that no line shows through a body.
 * @param {string} name
 */
export function colour(name, strength = 1) {
  const percent = 5 * Math.round(20 * strength);
  const key = name + percent;
  if (!colours.has(key)) {
    const probe = byId("graph");
    probe.style.color = `color-mix(in srgb, var(--${name}) ${percent}%, var(--stage))`;
    colours.set(key, getComputedStyle(probe).color);
  }
  return colours.get(key) ?? "";
}
