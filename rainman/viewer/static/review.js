// The review queue: what waits for the user's yes or no.

import { act } from "./actions.js";
import { ask } from "./api.js";
import { button, byId, el, fill } from "./dom.js";
import { memoryRow } from "./rows.js";
import { state, watch } from "./state.js";

/** @param {Question} item */
function card({ id, question, shown, memory, other }) {
  const yes = button(
    "Yes",
    () => act("decide", { id, shown, approve: true }, "Approved"),
    "primary",
  );
  const no = button("No", () => act("decide", { id, shown, approve: false }, "Rejected"));
  yes.dataset.key = `yes ${id}`;
  no.dataset.key = `no ${id}`;
  return el(
    "article",
    "question",
    el("div", "heading", el("h3", "", question), el("div", "buttons", yes, no)),
    el("div", "rows boxed", memoryRow(memory), other && memoryRow(other, { lead: "in its place" })),
  );
}

export function startReview() {
  watch(["view", "revision"], async () => {
    if (state.view !== "review") return;
    const items = await ask("queue", {});
    const lead = items.length
      ? "Rainman will not decide these for you."
      : "Inferred rules, draft runbooks, team rules and proposed replacements appear here.";
    fill(
      byId("queue"),
      el("h2", "", items.length ? "Waiting for your yes or no" : "Nothing waits for review"),
      el("p", "lead", lead),
      ...items.map(card),
    );
  });
}
