// Editing a memory. A draft lasts until it is saved or cancelled, whatever is clicked meanwhile.

import { act } from "./actions.js";
import { button, el } from "./dom.js";
import { choose, quotation } from "./messages.js";
import { state } from "./state.js";

const RULE_ENDS =
  "Only a convention is a rule. The agent will no longer be given this at the start of a " +
  "session, and a guard on it is turned off.";

/** By memory. @type {Map<string, {form: HTMLFormElement, isChanged: () => boolean}>} */
export const drafts = new Map();

addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some((draft) => draft.isChanged())) event.preventDefault();
});

/** @param {Details} memory @param {() => void} closed */
export function startDraft(memory, closed) {
  function close() {
    drafts.delete(memory.id);
    closed();
  }
  const text = el("textarea", {
    value: memory.content,
    rows: 9,
    required: true,
    ariaLabel: "Text",
  });
  const options = state.overview?.choices.category.map((value) => el("option", { value }, value));
  const category = el("select", { ariaLabel: "Category" }, ...(options ?? []));
  category.value = memory.category;
  const listed = memory.tags.join(", ");
  const tags = el("input", { value: listed, ariaLabel: "Tags", placeholder: "Tags, with commas" });
  const save = el("button", "primary", "Save");
  const buttons = el("div", "buttons", save, button("Cancel", close));
  const form = el("form", "editor", text, el("div", "labels", category, tags), buttons);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (memory.form === "rule" && category.value !== memory.category) {
      const answers = { yes: "End the rule" };
      if (!(await choose("End this rule?", RULE_ENDS, answers, [quotation(text.value)]))) return;
    }
    const typed = tags.value.split(",").map((tag) => tag.trim());
    const given = {
      id: memory.id,
      shown: memory.content,
      content: text.value,
      category: category.value,
      tags: tags.value === listed ? memory.tags : typed.filter(Boolean),
    };
    if (await act("edit", given, "Saved")) close();
  };
  form.onkeydown = ({ key, ctrlKey, metaKey }) => {
    if (key === "Escape") close();
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
  };
  const typed = () => [text.value, category.value, tags.value].join("\0");
  const untouched = typed();
  drafts.set(memory.id, { form, isChanged: () => typed() !== untouched });
}
