// The activity view: what each session learned, what it was given and why, and at what cost.

import { ask } from "./api.js";
import { byId, counted, el, fill, sentence, when } from "./dom.js";
import { boxedRows, withLinks } from "./rows.js";
import { set, state, watch } from "./state.js";

const NOT_KEPT = "This brief is not kept: it cited a forgotten memory, or learning was off.";

/** @param {Session} session @param {string} chosen */
function sessionRow({ id, topic, started, learned, chars }, chosen) {
  const facts = [when(started), `${learned} learned`, counted(chars, "character")];
  const row = el(
    "button",
    { type: "button", className: "row", onclick: () => set({ session: id }) },
    el("span", "text", topic || `Session ${id.slice(0, 8)}`),
    el("span", "facts", facts.join(" · ")),
  );
  row.dataset.key = id;
  row.ariaCurrent = String(id === chosen);
  return row;
}

/** @param {Session} session */
function totals({ learned, pushes, chars, costs }) {
  const figure = (/** @type {number} */ value, /** @type {string} */ name) =>
    el("p", "", el("b", "", value.toLocaleString("en")), name);
  const bars = costs.flatMap(([why, cost]) => {
    const bar = el("i", "");
    bar.style.width = `${(100 * cost) / chars}%`;
    return [el("span", "", why), bar, el("span", "", cost.toLocaleString("en"))];
  });
  return el(
    "div",
    "totals",
    figure(learned, "learned"),
    figure(pushes, pushes === 1 ? "push" : "pushes"),
    figure(chars, "characters given"),
    el("div", "costs", ...bars),
  );
}

/** The events whose exact words are unfolded. A live update must not fold them again. */
const unfolded = new Set();

/** @param {SessionEvent} event */
function exactWords({ at, why, brief, recovery, mentions, rows }) {
  if (!brief) return recovery && el("p", "facts", NOT_KEPT);
  const words = el("pre", "brief", ...withLinks(brief, mentions));
  if (recovery || !rows.length) return words;
  const key = `${at} ${why}`;
  const details = el(
    "details",
    { open: unfolded.has(key) },
    el("summary", "facts", "Exactly as the agent got it"),
    words,
  );
  details.ontoggle = () => (details.open ? unfolded.add(key) : unfolded.delete(key));
  return details;
}

/** @param {SessionEvent} event */
function entry(event) {
  const { at, why, guard, cause, chars, count, gone, rows } = event;
  const done = why ? `Pushed ${why}` : `Learned ${counted(count, "memory", "memories")}`;
  const title = guard ? `A guard ${guard}` : done;
  const facts = [when(at, { timeStyle: "short" }), why && counted(chars, "character")];
  const unlisted = count - gone - rows.reduce((sum, row) => sum + (row.ids?.length ?? 1), 0);
  return el(
    "article",
    why ? "event push" : "event",
    el(
      "div",
      "heading",
      el("h3", "", title),
      el("span", "facts", facts.filter(Boolean).join(" · ")),
    ),
    cause && el("p", "cause", sentence(`why: ${cause}`)),
    boxedRows(rows),
    exactWords(event),
    unlisted > 0 && el("p", "facts", `and ${unlisted} more`),
    gone > 0 && el("p", "facts", `${gone} since forgotten or merged`),
  );
}

async function show() {
  const sessions = await ask("sessions", {});
  const id = state.session || sessions[0]?.id;
  fill(byId("sessions"), ...sessions.map((session) => sessionRow(session, id)));
  const session = id ? await ask("session", { id }) : null;
  if (!session?.events.length) {
    const title = id ? "No log of that session" : "No sessions yet";
    const text =
      "While Rainman's hooks run in a session, this shows what they learn and what they tell " +
      "the agent. Logs are kept for 90 days.";
    return fill(byId("session"), el("h2", "", title), el("p", "lead", text));
  }
  fill(
    byId("session"),
    el("h2", "", `Session of ${when(session.started)}`),
    el("p", "lead", el("code", "", session.id)),
    totals(session),
    session.earlier > 0 &&
      el("p", "facts", `${counted(session.earlier, "earlier event")} left out`),
    ...session.events.map(entry),
  );
}

export function startActivity() {
  watch(["view", "session", "revision"], () => state.view === "activity" && show());
}
