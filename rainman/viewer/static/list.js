// The list: lessons first and then the latest made or used, or a search's hits.

import { ask } from "./api.js";
import { button, byId, counted, el, fill } from "./dom.js";
import { markSelectedRow, memoryRow } from "./rows.js";
import { filter, isFiltered, NO_FILTERS, set, state, watch } from "./state.js";
import { showTicks, tickable } from "./ticking.js";

const PAGE = 50;
let limit = PAGE;

function nothingFound() {
  const text = state.query ? "Nothing bears on that." : "No memories to show.";
  const clear = isFiltered() && button("Clear the filters", () => filter(NO_FILTERS));
  return el("div", "empty", el("p", "", text), clear);
}

/** @param {() => void} showMore */
async function show(showMore) {
  const { query, filters } = state;
  const { rows, more } = await ask("list", { ...filters, query, limit });
  const best = Math.max(...rows.map((row) => row.score?.total ?? 0));
  const place = [...byId("list").children].findIndex((row) => row.matches(":focus-within"));
  fill(
    byId("list"),
    ...rows.map((row) => tickable(memoryRow(row, { best }))),
    more && button("Show more", showMore, "more"),
    !rows.length && nothingFound(),
  );
  if (document.activeElement === byId("list")) {
    // The row with the focus is gone, and the next key is for the one in its place.
    byId("list").children[Math.min(place, rows.length - 1)]?.querySelector("button")?.focus();
  }
  showTicks();
  byId("empty").hidden = rows.length > 0 || Boolean(query) || isFiltered();
  if (query || state.hits) set({ hits: query ? rows : null });
  const isCut = more || rows.length >= limit; // also when the server will give no more
  const listed = rows.reduce((sum, row) => sum + (row.ids?.length ?? 1), 0);
  byId("count").textContent = query
    ? `${isCut ? "The best " : ""}${counted(rows.length, "hit")}`
    : counted(isCut ? await ask("count", filters) : listed, "memory", "memories");
}

export function startList() {
  watch(["query", "filters"], () => {
    limit = PAGE;
    byId("list").scrollTop = 0;
  });
  const update = watch(
    ["view", "query", "filters", "revision"],
    () => state.view === "memories" && show(showMore),
  );
  function showMore() {
    limit += PAGE;
    update();
  }
  watch(["selected"], markSelectedRow);
}
