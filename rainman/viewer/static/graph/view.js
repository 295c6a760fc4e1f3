// The graph's stage: it loads the data, runs the frames, and draws nothing while nothing moves.

import { ask } from "../api.js";
import { byId, counted } from "../dom.js";
import { state, watch } from "../state.js";
import { Camera } from "./camera.js";
import { listenToKeys, listenToPointer, ZOOM_STEP } from "./gestures.js";
import { Layout } from "./layout.js";
import { paint } from "./paint.js";

const STEPPING_MS = 3;
const UNSEEN_STEPPING_MS = 50;
const MOST_STEPS = 4;
const MANY_BODIES = 800;
const LATE_MS = 18;
const REST_MS = 200;

const canvas = /** @type {HTMLCanvasElement} */ (byId("graph"));
const size = /** @type {HTMLSelectElement} */ (byId("graph-size"));
const layout = new Layout();
const camera = new Camera();
const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
/** @type {import("./paint.js").Scene} */
const scene = {
  pen,
  layout,
  camera,
  selected: undefined,
  hovered: undefined,
  rough: false,
  near: [],
  lit: null,
};
const wantsStillness = matchMedia("(prefers-reduced-motion: reduce)");
/** @type {Graph} */
let graph = { nodes: [], edges: [], semantic: false };
let frameIsDue = false;
let requestedAt = 0;
let slowFrames = 0;
let restTimer = 0;

function redraw() {
  if (frameIsDue) return;
  frameIsDue = true;
  requestedAt = performance.now();
  requestAnimationFrame(frame);
}

/** A large graph that moves too slowly is drawn roughly, until it comes to rest. */
function keepPace() {
  slowFrames = performance.now() - requestedAt > LATE_MS ? slowFrames + 1 : 0;
  scene.rough ||= slowFrames > 2 && layout.bodies.length > MANY_BODIES;
  clearTimeout(restTimer);
  restTimer = setTimeout(() => {
    if (!scene.rough || layout.moving) return;
    scene.rough = false;
    draw();
  }, REST_MS);
}

function frame() {
  frameIsDue = false;
  keepPace();
  const isDragging = scene.hovered?.held;
  const skipsMotion = wantsStillness.matches && !isDragging;
  const until = performance.now() + (skipsMotion ? UNSEEN_STEPPING_MS : STEPPING_MS);
  let steps = skipsMotion ? Number.POSITIVE_INFINITY : isDragging ? 1 : MOST_STEPS;
  while (layout.moving && steps-- > 0 && performance.now() < until) layout.step();
  if (!(skipsMotion && layout.moving)) draw();
  canvas.ariaBusy = String(layout.moving);
  if (layout.moving) redraw();
}

function draw() {
  if (camera.follows) camera.fit(layout.bodies);
  paint(scene);
}

function light() {
  const selected = layout.byId.get(state.selected);
  const near = layout.springs.flatMap(({ from, to }) =>
    from === selected || to === selected ? [from, to] : [],
  );
  const hits = state.hits?.flatMap(({ id }) => layout.byId.get(id) ?? []) ?? [];
  scene.near = near;
  scene.lit = state.hits && new Set([...hits, ...near]);
  if (selected) scene.lit?.add(selected);
  if (selected && selected !== scene.selected && !camera.follows) camera.reveal(selected);
  scene.selected = selected;
  redraw();
}

function arrange() {
  const switchedOn = [...byId("legend").querySelectorAll("input")].filter((box) => box.checked);
  layout.load(graph, new Set(switchedOn.map((box) => box.value)));
  const nodes = counted(layout.bodies.length, "memory", "memories");
  canvas.ariaLabel = `Graph of ${nodes} and ${counted(layout.springs.length, "connection")}`;
  canvas.ariaBusy = String(layout.moving);
  light();
}

async function load() {
  if (state.view !== "memories") return;
  const hits = state.hits?.map(({ id }) => id) ?? [];
  const { filters, around } = state;
  graph = await ask("graph", { ...filters, limit: Number(size.value), hits, around });
  byId("similar").hidden = !graph.semantic;
  arrange();
}

function resize() {
  const { clientWidth: width, clientHeight: height } = canvas;
  if (!width || !height) return;
  Object.assign(camera, { width, height });
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  layout.aspect = Math.min(Math.max(width / height, 0.7), 1.2);
  draw(); // now, since resizing has cleared the canvas
}

export function startGraph() {
  const fit = () => Object.assign(camera, { follows: true });
  const tools = {
    "zoom-in": () => camera.zoomBy(ZOOM_STEP),
    "zoom-out": () => camera.zoomBy(1 / ZOOM_STEP),
    fit,
  };
  for (const [id, move] of Object.entries(tools)) {
    byId(id).onclick = () => {
      move();
      redraw();
    };
  }
  canvas.role = "img";
  size.onchange = watch(["view", "revision", "filters", "hits", "around"], load);
  byId("legend").onchange = arrange;
  watch(["filters"], fit);
  watch(["selected", "hits"], light);
  listenToPointer(scene, redraw);
  listenToKeys(scene, redraw);
  addEventListener("themechange", redraw);
  new ResizeObserver(resize).observe(canvas);
}
