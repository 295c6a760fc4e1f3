// Shortcuts. Everything is also a button or a field that Tab reaches.

import { byId } from "./dom.js";
import { select, set, state } from "./state.js";

/** @type {Record<string, number>} */
const STEPS = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 };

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
  if (key === "Escape") return closePanel;
  if (key === "/") {
    return () => {
      set({ view: "memories" });
      byId("search").focus();
    };
  }
  if (key === "e") return () => document.getElementById("edit")?.click();
  const arrowsAreTaken = key.length > 1 && !target.closest(".rows");
  return key in STEPS && !arrowsAreTaken ? () => moveAmongRows(target, STEPS[key]) : undefined;
}

export function startKeyboard() {
  addEventListener("keydown", (event) => {
    const { key, target, ctrlKey, metaKey, altKey, isComposing } = event;
    if (ctrlKey || metaKey || altKey || isComposing || !(target instanceof HTMLElement)) return;
    const action = actionFor(key, target);
    if (action) {
      event.preventDefault();
      action();
    }
  });
}
