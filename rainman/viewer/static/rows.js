// One memory as a row, wherever memories are listed.

import { el } from "./dom.js";
import { scoreBar } from "./score.js";
import { select, state } from "./state.js";

/** @param {string} category */
export function dot(category) {
  const element = el("i", "dot");
  element.style.background = `var(--${category})`;
  return element;
}

/** @param {Row} row @param {{best?: number, lead?: string}} options */
export function memoryRow(row, { best = 0, lead = "" } = {}) {
  const pieces = row.pieces.map((piece, at) => (at % 2 ? el("mark", "", piece) : piece));
  const layer = row.layer !== "local" && row.layer;
  const facts = [lead || row.category, row.form, layer, row.pinned && "pinned", row.age];
  const element = el(
    "button",
    { type: "button", className: "row", onclick: () => select(row.id) },
    el("span", "text", ...pieces),
    el("span", "facts", dot(row.category), facts.filter(Boolean).join(" · ")),
    row.caveats.length > 0 && el("span", "caveats", row.caveats.join("; ")),
    row.score && scoreBar(row.score, best),
  );
  element.dataset.key = element.dataset.memory = row.id;
  element.ariaCurrent = String(row.id === state.selected);
  return element;
}

export function markSelectedRow() {
  for (const row of document.querySelectorAll("[data-memory]")) {
    row.ariaCurrent = String(row.getAttribute("data-memory") === state.selected);
  }
}
