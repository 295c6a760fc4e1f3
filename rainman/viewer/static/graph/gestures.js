// Pointer, wheel and keys on the canvas: select, drag, pan and zoom.

import { select, state } from "../state.js";

const DRAG_AFTER_PIXELS = 4;
const REACH_PIXELS = 5;
const PAN_PIXELS = 60;
export const ZOOM_STEP = 1.35;

/** @param {import("./paint.js").Scene} scene @param {PointerEvent} event */
function bodyUnder({ layout, camera }, { offsetX, offsetY }) {
  let nearest;
  let least = REACH_PIXELS;
  for (const body of layout.bodies) {
    const distance = Math.hypot(camera.screenX(body) - offsetX, camera.screenY(body) - offsetY);
    const gap = distance - camera.screenRadius(body);
    if (gap < least) [nearest, least] = [body, gap];
  }
  return nearest;
}

/** @param {import("./paint.js").Scene} scene @param {() => void} redraw */
export function listenToPointer(scene, redraw) {
  const { camera, layout } = scene;
  const { canvas } = scene.pen;
  /** @type {{x: number, y: number, moved: boolean} | null} */
  let press = null;

  /** @param {import("./layout.js").Body | undefined} body */
  function hover(body) {
    if (body === scene.hovered) return;
    scene.hovered = body;
    canvas.style.cursor = body ? "pointer" : "";
    redraw();
  }

  function release() {
    if (scene.hovered) scene.hovered.held = false;
    press = null;
  }

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    hover(bodyUnder(scene, event));
    press = { x: event.offsetX, y: event.offsetY, moved: false };
  };
  canvas.onpointermove = (event) => {
    if (!press) return hover(bodyUnder(scene, event));
    const { offsetX: x, offsetY: y } = event;
    if (!press.moved && Math.hypot(x - press.x, y - press.y) < DRAG_AFTER_PIXELS) return;
    if (scene.hovered) {
      Object.assign(scene.hovered, camera.toWorld(x, y), { held: true });
      camera.follows = false;
      layout.warm(0.15);
    } else {
      camera.pan(x - press.x, y - press.y);
    }
    press = { x, y, moved: true };
    redraw();
  };
  canvas.onpointerup = () => {
    // A click beside the editor does not close it.
    if (press && !press.moved && (scene.hovered || !state.editing)) select(scene.hovered?.id ?? "");
    release();
  };
  canvas.onpointercancel = release;
  canvas.onpointerleave = () => hover(undefined);
  canvas.onwheel = (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 20 : 1);
    camera.zoomBy(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), event.offsetX, event.offsetY);
    redraw();
  };
}

/** @param {import("./paint.js").Scene} scene @param {() => void} redraw */
export function listenToKeys({ pen, camera }, redraw) {
  /** @type {Record<string, () => unknown>} */
  const moves = {
    ArrowLeft: () => camera.pan(PAN_PIXELS, 0),
    ArrowRight: () => camera.pan(-PAN_PIXELS, 0),
    ArrowUp: () => camera.pan(0, PAN_PIXELS),
    ArrowDown: () => camera.pan(0, -PAN_PIXELS),
    "+": () => camera.zoomBy(ZOOM_STEP),
    "=": () => camera.zoomBy(ZOOM_STEP),
    "-": () => camera.zoomBy(1 / ZOOM_STEP),
    0: () => Object.assign(camera, { follows: true }),
  };
  pen.canvas.onkeydown = (event) => {
    if (!(event.key in moves) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    moves[event.key]();
    redraw();
  };
}
