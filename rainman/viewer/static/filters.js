// The search field and the filters, which narrow the list and the graph alike.

import { button, byId, el, fill } from "./dom.js";
import { dot } from "./rows.js";
import { filter, set, state, watch } from "./state.js";

const TYPING_MS = 120;
const STATES = ["pinned", "archived", "superseded"];

/** @param {string} category */
function chip(category) {
  const chosen = state.filters.categories;
  const isOn = chosen.includes(category);
  const categories = isOn ? chosen.filter((each) => each !== category) : [...chosen, category];
  const element = button(category, () => filter({ categories }), "chip");
  element.ariaPressed = String(isOn);
  element.prepend(dot(category));
  return element;
}

/** @param {"kind" | "layer" | "trust" | "state"} name @param {string[]} values */
function menu(name, values) {
  const label = name.charAt(0).toUpperCase() + name.slice(1);
  const unset = el("option", { value: "" }, name === "state" ? "Active" : label);
  const options = values.map((value) => el("option", { value }, value));
  const element = el("select", { ariaLabel: label }, unset, ...options);
  element.value = state.filters[name];
  element.className = element.value && "chosen";
  element.dataset.key = name;
  element.onchange = () => filter({ [name]: element.value });
  return element;
}

/** @param {"tag" | "file"} name */
function removable(name) {
  const value = state.filters[name];
  return value && button(`${name}: ${value} ×`, () => filter({ [name]: "" }), "chip chosen");
}

function show() {
  if (!state.overview) return;
  const { category, kind, layer, trust } = state.overview.choices;
  const menus = [menu("kind", kind), menu("layer", layer), menu("trust", trust)];
  fill(
    byId("filters"),
    el("div", "categories", ...category.map(chip)),
    el("div", "menus", ...menus, menu("state", STATES)),
    removable("tag"),
    removable("file"),
  );
}

export function startFilters() {
  const search = /** @type {HTMLInputElement} */ (byId("search"));
  let timer = 0;
  search.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => set({ query: search.value.trim() }), TYPING_MS);
  });
  watch(["query"], () => {
    if (search.value.trim() !== state.query) search.value = state.query; // after Back or a reload
  });
  watch(["filters"], show);
  // Only the first time: a live update must not close an open menu.
  watch(["overview"], () => byId("filters").hasChildNodes() || show());
}
