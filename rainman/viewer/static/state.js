// What the user has chosen. Each part of the page follows the fields that it depends on.

import { Refusal } from "./api.js";
import { complain } from "./messages.js";

const MOST_EXPANDED = 12;

export const NO_FILTERS = {
  categories: /** @type {string[]} */ ([]),
  kind: "",
  layer: "",
  trust: "",
  state: "",
  tag: "",
  file: "",
};

export const state = {
  view: "home",
  query: "",
  filters: NO_FILTERS,
  selected: "",
  session: "",
  ticked: /** @type {Set<string>} */ (new Set()),
  /** Whether the panel shows the editor. */
  editing: false,
  /** The latest selections, around which the graph has grown. */
  around: /** @type {string[]} */ ([]),
  /** Null while nothing is searched for. */
  hits: /** @type {Row[] | null} */ (null),
  overview: /** @type {Overview | null} */ (null),
  /** Counts the changes to the store. */
  revision: 0,
};

/** @typedef {keyof typeof state} Field */
/** @type {[Field[], () => void][]} */
const watchers = [];

/** @param {Partial<typeof state>} changes */
export function set(changes) {
  Object.assign(state, changes);
  for (const [fields, run] of watchers) {
    if (fields.some((field) => field in changes)) run();
  }
}

/** Run `work` at once when one of the fields is set. @param {Field[]} fields @param {() => void} work */
export function listen(fields, work) {
  watchers.push([fields, work]);
}

/**
 * Run `work` when one of the fields is set. Runs never overlap, so an old answer cannot land on a
 * newer one, and a burst of changes costs one more run.
 * @param {Field[]} fields @param {() => unknown} work
 */
export function watch(fields, work) {
  let running = false;
  let wanted = false;
  async function run() {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      try {
        await work();
      } catch (error) {
        const bannerSaysIt = error instanceof Refusal && [0, 401].includes(error.status);
        if (!bannerSaysIt) complain(error);
      }
    }
    running = false;
  }
  listen(fields, run);
  return run;
}

export function refresh() {
  set({ revision: state.revision + 1 });
}

/** @param {string} id */
export function select(id) {
  const around = [...state.around.filter((other) => other !== id), id].slice(-MOST_EXPANDED);
  set(id ? { selected: id, around } : { selected: "" });
}

/** @param {Partial<typeof NO_FILTERS>} changes */
export function filter(changes) {
  set({ view: "memories", filters: { ...state.filters, ...changes }, around: [] });
}

export function isFiltered() {
  return Object.values(state.filters).some((value) => value.length);
}
