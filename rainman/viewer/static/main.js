// The frame of the page: its views, its banner, and the connection that keeps it live.

import { ask, enter, follow } from "./api.js";
import { button, byId, el, fill, sentence } from "./dom.js";
import { startFilters } from "./filters.js";
import { startGraph } from "./graph/view.js";
import { startHistory } from "./history.js";
import { startHome } from "./home.js";
import { startList } from "./list.js";
import { filter, refresh, set, state, watch } from "./state.js";
import { startTheme } from "./theme.js";
import { startTicking } from "./ticking.js";

const TROUBLES = {
  live: "",
  stopped: "rainman graph has stopped. Run it again, and open the address that it prints.",
  locked: "This tab has no token for this run. Open the whole address that rainman graph printed.",
};
const AS_AGENT =
  "An agent started this page, so changes made here count as the agent's. To pin, review or " +
  "vouch for a memory, run rainman graph in your own terminal.";

let trouble = "";

function showBanner() {
  const { by, paused, problems = [] } = state.overview ?? {};
  const notes = [by === "agent" && AS_AGENT, paused && "Rainman is paused."];
  const text = trouble || [...notes, ...problems.map(sentence)].filter(Boolean).join(" ");
  byId("banner").textContent = text;
  byId("banner").hidden = !text;
}

/** In place of the graph and above the account, while no memory is active. @param {Overview} overview */
function showEmpty({ stored }) {
  const shelved = ["archived", "superseded"].filter((name) => stored[name]);
  const firstSteps = /** @type {HTMLTemplateElement} */ (byId("first-steps"));
  const hint = () => [
    el("h2", "", `Every memory here is ${shelved.join(" or ")}`),
    ...shelved.map((name) => button(`Show the ${name} ones`, () => filter({ state: name }))),
  ];
  for (const place of [byId("empty"), byId("start")]) {
    if (stored.active) fill(place);
    else fill(place, ...(shelved.length ? hint() : [firstSteps.content.cloneNode(true)]));
  }
}

async function showOverview() {
  const overview = await ask("overview", {});
  document.title = `${overview.project} · Rainman`;
  byId("project").textContent = overview.project;
  byId("waiting").textContent = overview.waiting ? String(overview.waiting) : "";
  set({ overview });
  showBanner();
  showEmpty(overview);
  requestAnimationFrame(() => setTimeout(() => import("./later.js")));
}

function startViews() {
  for (const tab of document.querySelectorAll("nav button")) {
    const view = tab.getAttribute("data-view") ?? "";
    tab.addEventListener("click", () => set({ view }));
    watch(["view"], () => {
      tab.ariaCurrent = String(view === state.view);
      byId(view).hidden = view !== state.view;
    });
  }
}

startTheme();
startViews();
watch(["revision"], showOverview);
startHome();
startFilters();
startTicking();
startList();
startGraph();
// Pasting a new run's address over this one's changes only the fragment, which loads nothing.
addEventListener("hashchange", () => location.reload());

await enter().catch(() => {});
startHistory();
follow(refresh, (status) => {
  trouble = TROUBLES[status];
  byId("live").textContent = status === "live" ? "Live" : "Not connected";
  byId("live").className = status;
  showBanner();
});
