// One memory as a row, wherever memories are listed.

import { button, el } from "./dom.js";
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
  facts.push(...(row.notes ?? []));
  const element = el(
    "button",
    { type: "button", className: "row", onclick: () => select(row.id) },
    el("span", "text", ...pieces),
    el("span", "facts", dot(row.category), facts.filter(Boolean).join(" · ")),
    row.caveats.length > 0 && el("span", "caveats", row.caveats.join("; ")),
    row.score && scoreBar(row.score, best),
  );
  element.dataset.key = element.dataset.memory = row.id;
  element.dataset.ids = JSON.stringify(row.ids ?? [row.id]);
  element.ariaCurrent = String(idsOf(element).includes(state.selected));
  return element;
}

/** A conversation's row stands for all its passages. @param {HTMLElement} row @returns {string[]} */
export function idsOf(row) {
  return JSON.parse(row.dataset.ids ?? "[]");
}

/** @param {Row[]} rows */
export function boxedRows(rows) {
  return rows.length > 0 && el("div", "rows boxed", ...rows.map((row) => memoryRow(row)));
}

/** The text, with each of these ids as a link. @param {string} text @param {string[]} ids */
export function withLinks(text, ids) {
  return text
    .split(/\b([0-9a-f]{12})\b/)
    .map((piece) => (ids.includes(piece) ? button(piece, () => select(piece), "link") : piece));
}

export function markSelectedRow() {
  for (const row of document.querySelectorAll("[data-memory]")) {
    row.ariaCurrent = String(idsOf(/** @type {HTMLElement} */ (row)).includes(state.selected));
  }
}
