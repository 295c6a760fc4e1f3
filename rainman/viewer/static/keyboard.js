// Shortcuts. Everything is also a button or a field that Tab reaches.

import { archive, forget } from "./actions.js";
import { byId } from "./dom.js";
import { idsOf } from "./rows.js";
import { select, set, state } from "./state.js";
import { toggle } from "./ticking.js";

/** @type {Record<string, number>} */
const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };
/** @type {Record<string, (ids: string[]) => void>} */
const REMOVALS = { a: archive, f: forget, Delete: forget };

/** What a key acts on: all that is ticked, the row with the focus, or what the panel shows. @param {HTMLElement} target */
function chosenIds(target) {
  if (state.ticked.size) return [...state.ticked];
  if (target.matches(".row")) return idsOf(target);
  return state.selected && !byId("panel").inert && !state.editing ? [state.selected] : [];
}

/** @param {HTMLElement} from @param {number} step */
function moveAmongRows(from, step) {
  const list = from.closest(".rows") ?? byId(state.view).querySelector(".rows");
  const rows = /** @type {HTMLElement[]} */ ([...(list?.querySelectorAll(".row") ?? [])]);
  const next = rows[rows.indexOf(from) + step];
  if (next) next.focus();
  else if (step < 0 && list === byId("list")) byId("search").focus();
}

function closePanel() {
  const row = byId(state.view).querySelector(".row[aria-current=true]");
  if (row instanceof HTMLElement) row.focus();
  select("");
}

/** @param {string} key @param {HTMLElement} target @returns {(() => void) | undefined} */
function actionFor(key, target) {
  if (target === byId("search") && (key === "ArrowDown" || key === "Enter")) {
    return () => moveAmongRows(target, 1);
  }
  if (target.closest("dialog, form, select, input[type=search]")) return undefined;
  if (key === "Escape") return state.ticked.size ? () => set({ ticked: new Set() }) : closePanel;
  if (key.toLowerCase() === "x" && target.matches("#list .row"))
    return () => toggle(target, key === "X");
  if (key in REMOVALS && chosenIds(target).length) return () => REMOVALS[key](chosenIds(target));
  if (key === "u") return () => byId("toast").querySelector("button")?.click();
  if (key === "/") {
    return () => {
      set({ view: "memories" });
      byId("search").focus();
    };
  }
  if (key === "e") return () => byId("panel").inert || document.getElementById("edit")?.click();
  const arrowsAreTaken = key.length > 1 && !target.closest(".rows");
  return key in STEPS && !arrowsAreTaken ? () => moveAmongRows(target, STEPS[key]) : undefined;
}

export function startKeyboard() {
  addEventListener("keydown", (event) => {
    const { key, target, ctrlKey, metaKey, altKey, isComposing } = event;
    if (ctrlKey || metaKey || altKey || isComposing || !(target instanceof HTMLElement)) return;
    if (event.repeat && key in REMOVALS) return; // a key that is held must not empty the list
    const action = actionFor(key, target);
    if (action) {
      event.preventDefault();
      action();
    }
  });
}
