// Telling the user something, and asking them.

import { button, byId, el, fill, sentence } from "./dom.js";

const TOAST_MS = 10000;
let toastTimer = 0;

/** @param {string[]} lines */
export function tell(...lines) {
  const toast = byId("toast");
  toast.textContent = lines.map(sentence).join(" ");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

/** A button beside what was just told. @param {string} label @param {() => unknown} work */
export function offer(label, work) {
  const element = button(label, () => {
    byId("toast").replaceChildren();
    work();
  });
  byId("toast").append(element);
}

/** What a dialog acts on. @param {string[]} texts */
export function quotation(...texts) {
  return el("blockquote", "", ...texts.map((text) => el("div", "", text)));
}

/** @param {unknown} error */
export function complain(error) {
  tell(error instanceof Error ? error.message : String(error));
}

/**
 * The chosen answer's key, or nothing. Cancel has the focus, so a stray Enter is harmless.
 * @param {string} title @param {string} text @param {Record<string, string>} answers
 * @param {import("./dom.js").Child[]} details
 * @returns {Promise<string>}
 */
export function choose(title, text, answers, details, className = "primary") {
  const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
  if (dialog.open) return Promise.resolve(""); // asked twice, as by a double click
  const buttons = Object.entries(answers).map(([key, label]) =>
    // The second half of a double click may land on a dialog that the first has opened.
    button(label, ({ detail: clicks }) => clicks > 1 || dialog.close(key), className),
  );
  const cancel = button("Cancel", () => dialog.close());
  const heading = el("h2", { id: "question-title" }, title);
  fill(dialog, heading, el("p", "", text), ...details, el("div", "buttons", cancel, ...buttons));
  dialog.returnValue = "";
  dialog.showModal();
  cancel.focus();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.replaceChildren();
      resolve(dialog.returnValue);
    };
  });
}
