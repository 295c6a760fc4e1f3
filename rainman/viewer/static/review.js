// The review queue: what waits for the user's yes or no.

import { act } from "./actions.js";
import { ask } from "./api.js";
import { button, byId, el, fill } from "./dom.js";
import { memoryRow } from "./rows.js";
import { state, watch } from "./state.js";

/**
 * A card keeps its place until the view is left, so that no other slides under the pointer.
 * @type {Map<string, {item: Question, waits: boolean, answer?: string, busy?: boolean}>}
 */
const cards = new Map();

/** @param {string} id @param {string} label @param {() => Promise<unknown>} work */
function once(id, label, work, className = "") {
  const element = button(label, () => {}, className);
  element.dataset.key = `${label} ${id}`;
  element.onclick = async ({ detail: clicks }) => {
    const card = cards.get(id);
    if (!card || card.busy || clicks > 1) return;
    card.busy = true;
    await work();
    card.busy = false;
    draw();
  };
  return element;
}

/** @param {NonNullable<ReturnType<typeof cards.get>>} card */
function controls(card) {
  const { id, shown } = card.item;
  const decide = (/** @type {boolean} */ approve) => async () => {
    const answer = approve ? "Approved" : "Rejected";
    if (await act("decide", { id, shown, approve }, answer)) card.answer = answer;
  };
  async function undo() {
    if (await act("undecide", { id }, "Undone")) Object.assign(card, { answer: "", waits: true });
  }
  if (card.answer) return [once(id, "Undo", undo), el("span", "answer", card.answer)];
  if (!card.waits) return [el("span", "answer", "No longer waits")];
  return [once(id, "Yes", decide(true), "primary"), once(id, "No", decide(false))];
}

function draw() {
  const waits = [...cards.values()].some((card) => card.waits && !card.answer);
  const lead = cards.size
    ? "Rainman will not decide these for you."
    : "Inferred rules, draft runbooks, team rules and proposed replacements appear here.";
  const articles = [...cards.values()].map((card) => {
    const { question, memory, other } = card.item;
    return el(
      "article",
      card.waits && !card.answer ? "question" : "question settled",
      el("div", "heading", el("h3", "", question), el("div", "buttons", ...controls(card))),
      el(
        "div",
        "rows boxed",
        memoryRow(memory),
        other && memoryRow(other, { lead: "in its place" }),
      ),
    );
  });
  fill(
    byId("queue"),
    el("h2", "", waits ? "Waiting for your yes or no" : "Nothing waits for review"),
    el("p", "lead", lead),
    ...articles,
  );
}

export function startReview() {
  watch(["view"], () => state.view === "review" || cards.clear());
  watch(["view", "revision"], async () => {
    if (state.view !== "review") return;
    const items = await ask("queue", {});
    for (const card of cards.values()) card.waits = Boolean(card.busy);
    for (const item of items) {
      cards.set(item.id, Object.assign(cards.get(item.id) ?? {}, { item, waits: true }));
    }
    draw();
  });
}
