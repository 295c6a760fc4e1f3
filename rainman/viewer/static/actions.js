// Changing memories: the one in the panel, a row, or all that are ticked.

import { ask, change } from "./api.js";
import { button, counted, el } from "./dom.js";
import { choose, complain, offer, quotation, tell } from "./messages.js";
import { refresh, select, set, state } from "./state.js";

const ADDS_FOLLOW =
  " From then on, every “rainman add” here saves into the repository too, unless you give it " +
  "--layer local.";
/** @type {Record<string, string>} */
const SHARES = { project: "With the team", global: "With all my projects" };
/** @type {Record<string, string>} */
const UNSHARES = {
  project: "Its file under .rainman/ is deleted. The team loses it once you commit or sync.",
  global: "Your other projects lose it.",
};

/**
 * Says how it went, and returns the server's answer; null if it was refused.
 * @param {string} action @param {object} given @param {string} done
 */
export async function act(action, given, done) {
  try {
    const answer = await change(action, given);
    tell(done, ...answer.notices);
    return answer;
  } catch (error) {
    complain(error);
    return null;
  } finally {
    refresh();
  }
}

/** @param {string} done @param {string[]} ids */
function doneTo(done, ids) {
  return ids.length === 1 ? done : `${done} ${counted(ids.length, "memory", "memories")}`;
}

/** @param {string[]} ids */
function untick(ids) {
  set({ ticked: new Set([...state.ticked].filter((id) => !ids.includes(id))) });
}

/** @param {string[]} ids */
export async function archive(ids) {
  const changed = (await act("archive", { ids }, doneTo("Archived", ids)))?.ids;
  if (!changed) return;
  untick(ids);
  if (changed.length) offer("Undo", () => restore(changed));
}

/** @param {string[]} ids */
export async function restore(ids) {
  if (await act("restore", { ids }, doneTo("Restored", ids))) untick(ids);
}

/** @param {string[]} ids */
export async function forget(ids) {
  const plan = await ask("forgetting", { ids }).catch(complain);
  if (!plan) return;
  const { count, doomed, others, shown } = plan;
  const boxes = others.map((other) =>
    el("input", { type: "checkbox", checked: true, value: other.id }),
  );
  const list = el(
    "fieldset",
    "choices",
    el("legend", "", "These other memories would lose a quotation. Erase it from:"),
    ...others.map((other, at) => el("label", "", boxes[at], `${other.id} ${other.text}`)),
  );
  const title = count > 1 ? `Forget ${count} memories?` : "Forget this memory?";
  const text = "This erases for good, with all history. Archiving can be undone.";
  const details = [quotation(...doomed), others.length > 0 && list];
  if (await choose(title, text, { yes: "Forget for good" }, details, "danger")) {
    tell(doneTo("Erasing", ids));
    const keep = boxes.filter((box) => !box.checked).map((box) => box.value);
    if (await act("forget", { ids, keep, shown }, doneTo("Forgotten", ids))) untick(ids);
  }
}

/** @param {Details} memory */
async function share({ id, content, layer: present }) {
  const layer = await choose(
    "Share this memory?",
    "For all your projects, it stays on this machine. For the team, it becomes a file under " +
      `.rainman/ for you to commit.${state.overview?.shares ? "" : ADDS_FOLLOW}`,
    Object.fromEntries(Object.entries(SHARES).filter(([name]) => name !== present)),
    [quotation(content)],
  );
  const shared = layer && (await act("share", { id, layer }, `Shared to the ${layer} layer`));
  if (shared) select(shared.id);
}

/** @param {Details} memory */
async function unshare({ id, content, layer }) {
  const answers = { yes: "Keep it to this project and me" };
  if (await choose("Make this memory local?", UNSHARES[layer], answers, [quotation(content)])) {
    await act("unshare", { id }, "It is local again");
  }
}

/** @param {HTMLElement} element @param {string} key */
export function withKey(element, key) {
  return Object.assign(element, { ariaKeyShortcuts: key, title: `Key: ${key}` });
}

/** @param {Details} memory @param {() => void} edit */
export function actionButtons(memory, edit) {
  const { id, pinned } = memory;
  const isActive = memory.state === "active";
  const pin = button(pinned ? "Unpin" : "Pin", () =>
    act("pin", { id, pinned: !pinned }, pinned ? "Unpinned" : "Pinned"),
  );
  const shelve = isActive
    ? withKey(
        button("Archive", () => archive([id])),
        "a",
      )
    : button("Restore", () => restore([id]));
  pin.dataset.key = "pin";
  shelve.dataset.key = "shelve";
  return el(
    "div",
    "buttons",
    withKey(Object.assign(button("Edit", edit), { id: "edit" }), "e"),
    isActive && pin,
    isActive && button("Share", () => share(memory)),
    memory.layer !== "local" && button("Make local", () => unshare(memory)),
    shelve,
    withKey(
      button("Forget", () => forget([id]), "warning"),
      "f",
    ),
  );
}
