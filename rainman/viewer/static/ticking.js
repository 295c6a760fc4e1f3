// Ticking rows of the list, and acting on all that are ticked.

import { archive, forget, restore, withKey } from "./actions.js";
import { ask } from "./api.js";
import { button, byId, el, fill } from "./dom.js";
import { complain } from "./messages.js";
import { idsOf } from "./rows.js";
import { listen, set, state } from "./state.js";

const all = /** @type {HTMLInputElement} */ (byId("tick-all"));
/** The row where a range with Shift begins. */
let anchor = "";

function listedRows() {
  return /** @type {HTMLElement[]} */ ([...byId("list").querySelectorAll(".row")]);
}

/** @param {HTMLElement} row */
function isTicked(row) {
  return idsOf(row).every((id) => state.ticked.has(id));
}

/** @param {HTMLElement} row */
export function toggle(row, asRange = false) {
  const rows = listedRows();
  const from = rows.findIndex((each) => asRange && each.dataset.memory === anchor);
  const ends = [from < 0 ? rows.indexOf(row) : from, rows.indexOf(row)];
  const ticked = new Set(state.ticked);
  const wasTicked = isTicked(row);
  for (const id of rows.slice(Math.min(...ends), Math.max(...ends) + 1).flatMap(idsOf)) {
    if (wasTicked) ticked.delete(id);
    else ticked.add(id);
  }
  anchor = row.dataset.memory ?? "";
  set({ ticked });
}

/** @param {HTMLElement} row */
export function tickable(row) {
  const box = el("input", { type: "checkbox", tabIndex: -1, checked: isTicked(row) });
  box.ariaLabel = `Select ${row.dataset.memory}`;
  box.onclick = ({ shiftKey }) => {
    toggle(row, shiftKey);
    row.focus({ preventScroll: true });
  };
  return el("div", "tickable", el("label", { title: "Key: x. Shift selects a range" }, box), row);
}

/** A search's hits trail off into chance ones, so there it takes only those that are listed. */
async function toggleAll() {
  const { query, filters } = state;
  if (!all.checked) return set({ ticked: new Set() });
  const ids = query ? listedRows().flatMap(idsOf) : await ask("matching", filters).catch(complain);
  if (query === state.query && filters === state.filters) set({ ticked: new Set(ids ?? []) });
}

export function showTicks() {
  const rows = listedRows();
  for (const row of rows) {
    const box = row.parentElement?.querySelector("input");
    if (box) box.checked = isTicked(row);
  }
  const ids = [...state.ticked];
  all.checked = rows.length > 0 && rows.every(isTicked);
  all.indeterminate = ids.length > 0 && !all.checked;
  byId("count").hidden = ids.length > 0;
  const isShelved = ["archived", "superseded"].includes(state.filters.state);
  const controls = [
    el("span", "", `${ids.length.toLocaleString("en")} selected`),
    isShelved
      ? button("Restore all", () => restore(ids))
      : withKey(
          button("Archive all", () => archive(ids)),
          "a",
        ),
    withKey(
      button("Forget all", () => forget(ids), "warning"),
      "f",
    ),
  ];
  fill(byId("ticked"), ...(ids.length ? controls : []));
}

export function startTicking() {
  all.onchange = toggleAll;
  listen(["ticked"], showTicks);
  // What is out of sight must not stay ticked.
  listen(["view", "query", "filters"], () => set({ ticked: new Set() }));
}
