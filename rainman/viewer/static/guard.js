// A rule's guard: in full in the side panel, and as one button beside the rule.

import { act } from "./actions.js";
import { button, el } from "./dom.js";
import { choose, quotation } from "./messages.js";
import { select } from "./state.js";

/** What is typed and not yet sent, by memory. A live update must not take it away. */
const drafts = new Map();

/** @param {Home["rules"][number]} rule */
export function guardSwitch({ id, content, guard: { on, check } }) {
  async function turnOn() {
    const text = `A tool call is stopped if it matches: ${check}`;
    if (await choose("Guard this rule?", text, { yes: "Turn on" }, [quotation(content)])) {
      await act("guard", { id, shown: content, check }, "The guard is on");
    }
  }
  const element = on
    ? button("Turn guard off", () => act("unguard", { id }, "The guard is off"))
    : button(check ? "Turn guard on" : "Add a guard", check ? turnOn : () => select(id));
  element.dataset.key = `guard ${id}`;
  element.title = check;
  return element;
}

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
