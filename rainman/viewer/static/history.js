// Reload, Back and Forward. The view is kept in the history entry and not in the address, where a
// search would reach the browser's list of visited pages.

import { listen, set, state } from "./state.js";

function current() {
  const { view, query, filters, selected, session } = state;
  return { view, query, filters, selected, session };
}

/** Each further letter of a search is the same step. @param {ReturnType<typeof current>} place */
function stepOf(place) {
  return JSON.stringify({ ...place, query: Boolean(place.query) });
}

export function startHistory() {
  const restore = () => set({ ...(history.state ?? current()), around: [] });
  restore();
  history.replaceState(current(), "");
  addEventListener("popstate", () => history.state && restore());
  listen(["view", "query", "filters", "selected", "session"], () => {
    if (history.state && stepOf(history.state) !== stepOf(current()))
      history.pushState(current(), "");
    else history.replaceState(current(), "");
  });
}
