// The side panel: everything about the selected memory.

import { actionButtons, archive, forget } from "./actions.js";
import { ask, Refusal } from "./api.js";
import { button, byId, counted, el, fill, when } from "./dom.js";
import { drafts, startDraft } from "./editor.js";
import { guardControls } from "./guard.js";
import { complain, offer, tell } from "./messages.js";
import { activationPlot } from "./plot.js";
import { boxedRows, dot, memoryRow, withLinks } from "./rows.js";
import { scoreBar } from "./score.js";
import { filter, listen, select, set, state, watch } from "./state.js";

/** @type {Record<string, string>} */
const TRUST = {
  user: "user: your own word",
  team: "team: shared with you",
  agent: "agent: written by the agent",
  observed: "observed: seen in a session",
  ingested: "ingested: read from a source",
};
/** @type {Record<string, string>} */
const LAYERS = {
  local: "local: you, in this project",
  project: "project: in the repository",
  global: "global: you, in every project",
};
/** @type {Record<string, string>} */
const INWARD = {
  supports: "supported by",
  supersedes: "superseded by",
  contradicts: "contradicted by",
};

/** @param {string} title @param {import("./dom.js").Child[]} children */
function section(title, ...children) {
  return children.some(Boolean) && el("section", "", el("h3", "", title), ...children);
}

/** @param {Details} memory */
function facts(memory) {
  const { recall_count: uses, helped, misled } = memory;
  const outcomes = helped || misled ? `; helped ${helped}, misled ${misled}` : "";
  const sessions = memory.sessions
    .slice(0, 3)
    .map((session) =>
      button(session.slice(0, 8), () => set({ view: "activity", session }), "link"),
    );
  const tags = memory.tags.map((tag) => button(tag, () => filter({ tag }), "link"));
  const copyId = () =>
    navigator.clipboard.writeText(memory.id).then(() => tell("Copied"), complain);
  /** @type {[string, (Node | string)[]][]} */
  const pairs = [
    ["Trust", [TRUST[memory.trust] ?? memory.trust]],
    ["Layer", [LAYERS[memory.layer]]],
    ["Source", [[memory.source, memory.agent, memory.author].filter(Boolean).join(", ")]],
    ["Session", sessions],
    ["Created", [when(memory.timestamp)]],
    ["Expires", memory.expires ? [when(memory.expires)] : []],
    ["Weight", [`importance ${memory.importance.toFixed(2)}, ${counted(uses, "use")}${outcomes}`]],
    ["Tags", tags],
    ["Id", [Object.assign(button(memory.id, copyId, "link"), { title: "Copy" })]],
  ];
  const known = pairs.filter(([, values]) => values[0]);
  return el("dl", "", ...known.flatMap(([name, is]) => [el("dt", "", name), el("dd", "", ...is)]));
}

/** @param {Details["files"][number]} file */
function fileLine({ path, state: freshness }) {
  const verdict = el("span", freshness === "fresh" ? "fresh" : "caveats", freshness);
  const name = button(path, () => filter({ file: path }), "link");
  return el("p", "file", name, verdict);
}

/** @param {Details["history"][number]} old */
function revision({ content, at, by }) {
  const caption = `Until ${when(at)}${by ? `, when the ${by} changed it` : ""}`;
  return el("div", "revision", el("span", "facts", caption), el("p", "content", content));
}

/** Its row stands for all its passages, and the buttons above for one. @param {Details} memory */
function conversationButtons({ passages, state: standing }) {
  const ids = passages.map(({ id }) => id);
  const buttons = el(
    "div",
    "buttons",
    el("span", "facts", "Its conversation:"),
    standing === "active" && button(`Archive all ${ids.length}`, () => archive(ids)),
    button(`Forget all ${ids.length}`, () => forget(ids), "warning"),
  );
  return ids.length > 0 && buttons;
}

/** @param {Details} memory */
function about(memory) {
  const score = state.hits?.find((hit) => hit.id === memory.id)?.score;
  const links = memory.links.map(({ kind, inward, memory: other }) =>
    memoryRow(other, { lead: (inward && INWARD[kind]) || kind }),
  );
  const neighbours = memory.neighbours.map(({ shared, memory: other }) =>
    memoryRow(other, { lead: shared }),
  );
  return [
    score &&
      section("Score", scoreBar(score, score.total), el("pre", "sums", score.lines.join("\n"))),
    section("Guard", ...guardControls(memory)),
    section("This conversation", boxedRows(memory.passages)),
    section("Origin", facts(memory)),
    section("Cited files", ...memory.files.map(fileLine)),
    section(`Activation ${memory.activation.level.toFixed(2)}`, activationPlot(memory.activation)),
    section("Links", links.length > 0 && el("div", "rows boxed", ...links)),
    section("Same file or tag", neighbours.length > 0 && el("div", "rows boxed", ...neighbours)),
    section("History", ...memory.history.map(revision)),
  ];
}

/** @param {Details} memory @param {() => void} update */
function show(memory, update) {
  const panel = byId("panel");
  const close = button("×", () => select(""), "quiet");
  close.ariaLabel = "Close";
  const name = [memory.category, memory.form, memory.pinned && "pinned"].filter(Boolean);
  const heading = el("div", "heading", el("h2", "", dot(memory.category), name.join(" · ")), close);
  function edit() {
    startDraft(memory, update);
    show(memory, update);
  }
  const form = drafts.get(memory.id)?.form;
  if (panel.dataset.shown !== memory.id) panel.scrollTop = 0;
  panel.dataset.shown = memory.id;
  const text = [
    !memory.content.includes(memory.title) && el("p", "title", memory.title),
    el("p", { className: "content", id: "content" }, ...withLinks(memory.content, memory.mentions)),
    memory.caveats.length > 0 &&
      el("p", "caveats", ...withLinks(memory.caveats.join("; "), memory.mentions)),
  ];
  // A live update must not take the focus out of the editor.
  if (!form?.isConnected) {
    const buttons = form ? [] : [actionButtons(memory, edit), conversationButtons(memory)];
    const top = el("div", "top", heading, ...buttons);
    fill(panel, top, ...(form ? [form] : text), ...about(memory));
  }
  const opens = form && !state.editing;
  Object.assign(panel, { hidden: false, inert: false });
  set({ editing: Boolean(form) });
  if (opens) form.querySelector("textarea")?.focus();
}

/** At once, while the next memory is still on its way: its buttons would act on the last one. */
function leave() {
  const panel = byId("panel");
  const last = panel.dataset.shown ?? "";
  panel.inert = last !== state.selected;
  if (!(panel.inert && state.editing)) return;
  set({ editing: false });
  if (drafts.get(last)?.isChanged()) {
    tell("Your draft is kept");
    offer("Back to it", () => select(last));
  } else drafts.delete(last);
}

export function startPanel() {
  listen(["selected"], leave);
  const update = watch(["selected", "revision", "hits"], async () => {
    const id = state.selected;
    if (!id) {
      byId("panel").hidden = true;
      byId("panel").dataset.shown = "";
      return byId("panel").replaceChildren();
    }
    try {
      const memory = await ask("memory", { id });
      if (id === state.selected) show(memory, update);
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
      drafts.delete(id);
      if (id === state.selected) select("");
    }
  });
}
