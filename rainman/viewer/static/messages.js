// Telling the user something, and asking them.

import { button, byId, el, fill, sentence } from "./dom.js";

const TOAST_MS = 7000;
let toastTimer = 0;

/** @param {string[]} lines */
export function tell(...lines) {
  const toast = byId("toast");
  toast.textContent = lines.map(sentence).join(" ");
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

/** @param {unknown} error */
export function complain(error) {
  tell(error instanceof Error ? error.message : String(error));
}

/**
 * The chosen answer's key, or nothing. Cancel has the focus, so a stray Enter is harmless.
 * @param {string} title @param {string} text @param {Record<string, string>} answers
 * @param {HTMLElement[]} details
 * @returns {Promise<string>}
 */
export function choose(title, text, answers, className = "primary", details = []) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
  const buttons = Object.entries(answers).map(([key, label]) =>
    button(label, () => dialog.close(key), className),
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
