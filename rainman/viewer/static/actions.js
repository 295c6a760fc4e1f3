// Changing the selected memory.

import { ask, change } from "./api.js";
import { button, el } from "./dom.js";
import { choose, complain, tell } from "./messages.js";
import { refresh, select, state } from "./state.js";

/** @type {Record<string, string>} */
const SHARES = { project: "With the team", global: "With all my projects" };

/**
 * Says how it went, and returns the memory's id afterwards; null if it was refused.
 * @param {string} action @param {object} given @param {string} done
 */
export async function act(action, given, done) {
  try {
    const { id, notices } = await change(action, given);
    tell(done, ...notices);
    return id;
  } catch (error) {
    complain(error);
    return null;
  } finally {
    refresh();
  }
}

/** @param {Details} memory */
async function share({ id, layer: present }) {
  const layer = await choose(
    "Share this memory?",
    "For the team, it becomes a file under .rainman/ for you to commit. " +
      "For all your projects, it stays on this machine.",
    Object.fromEntries(Object.entries(SHARES).filter(([name]) => name !== present)),
  );
  const shared = layer && (await act("share", { id, layer }, `Shared to the ${layer} layer`));
  if (shared) select(shared);
}

/** @param {Details} memory */
async function forget({ id }) {
  const others = await ask("quoting", { id }).catch(complain);
  if (!others) return;
  const boxes = others.map((other) =>
    el("input", { type: "checkbox", checked: true, value: other.id }),
  );
  const list = el(
    "fieldset",
    "choices",
    el("legend", "", "These memories quote it. Erase the quotation from:"),
    ...others.map((other, at) => el("label", "", boxes[at], `${other.id} ${other.text}`)),
  );
  const text =
    "It is erased for good, with its history. To keep it but stop it coming back, archive it.";
  const answers = { yes: "Forget for good" };
  if (await choose("Forget this memory?", text, answers, "danger", others.length ? [list] : [])) {
    tell("Erasing it");
    const keep = boxes.filter((box) => !box.checked).map((box) => box.value);
    await act("forget", { id, keep }, "Forgotten");
  }
}

/** @param {Details} memory @param {() => void} edit */
export function actionButtons(memory, edit) {
  const { id, pinned } = memory;
  const isActive = memory.state === "active";
  const pin = button(pinned ? "Unpin" : "Pin", () =>
    act("pin", { id, pinned: !pinned }, pinned ? "Unpinned" : "Pinned"),
  );
  const shelve = isActive
    ? button("Archive", () => act("archive", { id }, "Archived"))
    : button("Restore", () => act("restore", { id }, "Restored"));
  pin.dataset.key = "pin";
  shelve.dataset.key = "shelve";
  return el(
    "div",
    "buttons",
    Object.assign(button("Edit", edit), { id: "edit" }),
    isActive && pin,
    isActive && button("Share", () => share(memory)),
    shelve,
    button("Forget", () => forget(memory), "warning"),
  );
}

/** @param {Details} memory @param {() => void} close */
export function editor(memory, close) {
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
  const form = el("form", "", text, el("div", "labels", category, tags), buttons);
  form.onsubmit = async (event) => {
    event.preventDefault();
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
  return form;
}
