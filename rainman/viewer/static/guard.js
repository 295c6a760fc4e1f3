// A rule's guard, in the side panel.

import { act } from "./actions.js";
import { button, el } from "./dom.js";

/** What is typed and not yet sent, by memory. A live update must not take it away. */
const drafts = new Map();

/** @param {Details} memory */
export function guardControls({ id, content, guard }) {
  if (!guard) return [];
  if (guard.on) {
    const off = button("Turn off", () => act("unguard", { id }, "The guard is off"));
    return [
      el("p", "", "On. A tool call is stopped if it matches ", el("code", "", guard.check)),
      el("div", "buttons", off),
    ];
  }
  const check = el("input", {
    value: drafts.get(id) ?? guard.check,
    required: true,
    spellcheck: false,
    ariaLabel: "Check",
    placeholder: "git commit --no-verify, or: edit generated/",
    oninput: () => drafts.set(id, check.value),
  });
  check.dataset.key = "check";
  const form = el("form", "guard", check, el("button", "primary", "Turn on"));
  form.onsubmit = async (event) => {
    event.preventDefault();
    const given = { id, shown: content, check: check.value };
    if (await act("guard", given, "The guard is on")) drafts.delete(id);
  };
  const state = guard.check ? "Proposed, and off." : "Off.";
  return [el("p", "", `${state} A guard stops a tool call that breaks this rule.`), form];
}
