// The first view: the rules in force, what awaits review, and what happened in the last week.

import { archive } from "./actions.js";
import { ask } from "./api.js";
import { button, byId, el, fill } from "./dom.js";
import { guardSwitch } from "./guard.js";
import { boxedRows, memoryRow } from "./rows.js";
import { set, state, watch } from "./state.js";

const NO_RULES = "None yet. Tell your agent what should always hold, and it appears here.";

/** @param {string} title @param {import("./dom.js").Child[]} children */
function part(title, ...children) {
  return (
    children.some(Boolean) && el("section", { ariaLabel: title }, el("h2", "", title), ...children)
  );
}

/** @param {Home["rules"][number]} rule */
function ruleLine(rule) {
  // The second half of a double click would meet the next rule.
  const end = button("End rule", ({ detail: clicks }) => clicks > 1 || archive([rule.id]));
  end.dataset.key = `end ${rule.id}`;
  return el("div", "rule", memoryRow(rule), el("div", "buttons", guardSwitch(rule), end));
}

async function show() {
  const { rules, waiting, week, recalled, commands, mistakes, lessons } = await ask("home", {});
  const activity = button("See each session", () => set({ view: "activity" }), "link");
  fill(
    byId("account"),
    part(
      "Rules in force",
      rules.length ? el("div", "rows boxed", ...rules.map(ruleLine)) : el("p", "facts", NO_RULES),
    ),
    waiting.length > 0 &&
      part(
        "Awaiting review",
        boxedRows(waiting),
        button("Go to Review", () => set({ view: "review" }), "link"),
      ),
    part("Last 7 days", ...week.map((line) => el("p", "", line)), boxedRows(recalled), activity),
    part("Commands that work", boxedRows(commands)),
    part("Mistakes that recur", boxedRows(mistakes)),
    part("Newest other lessons", boxedRows(lessons)),
  );
}

export function startHome() {
  watch(["view", "revision"], () => state.view === "home" && show());
}
