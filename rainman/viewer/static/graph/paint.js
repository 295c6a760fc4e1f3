// Drawing the graph: colour is category, size is importance, and a body pales as it fades.

import { colour } from "../theme.js";
import { paintLabels } from "./labels.js";

/**
 * @typedef {import("./layout.js").Body} Body
 * @typedef {import("./layout.js").Spring} Spring
 * @typedef {object} Scene
 * @property {CanvasRenderingContext2D} pen
 * @property {import("./layout.js").Layout} layout
 * @property {import("./camera.js").Camera} camera
 * @property {Body | undefined} selected
 * @property {Body | undefined} hovered
 * @property {boolean} rough squares and plain lines, which cost a tenth without a graphics card
 * @property {Body[]} near the selection's neighbours
 * @property {Set<Body> | null} lit what stands out during a search
 */

/** @type {Record<string, number[]>} */
const DASHES = { tag: [2, 2.5], similar: [7, 4] };
const ARROWED = ["supports", "supersedes", "contradicts"];
const UNLIT = 0.4;
const LARGEST_SQUARE = 6;
const TURN = 2 * Math.PI;

/** @param {Scene} scene @param {Spring} spring */
function paintArrow({ pen, camera }, { from, to }) {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  const gap = camera.screenRadius(to) + 2;
  const x = camera.screenX(to) - gap * Math.cos(angle);
  const y = camera.screenY(to) - gap * Math.sin(angle);
  pen.moveTo(x - 7 * Math.cos(angle - 0.45), y - 7 * Math.sin(angle - 0.45));
  pen.lineTo(x, y);
  pen.lineTo(x - 7 * Math.cos(angle + 0.45), y - 7 * Math.sin(angle + 0.45));
}

/** One path for each kind. @param {Scene} scene @param {Spring[]} springs */
function paintSprings(scene, springs, isNear = false) {
  const { pen, camera, lit, rough } = scene;
  pen.globalAlpha = isNear ? 1 : lit ? UNLIT : 0.7;
  for (const kind of new Set(springs.map((spring) => spring.kind))) {
    const isArrowed = ARROWED.includes(kind);
    pen.strokeStyle = colour(`edge-${kind}`);
    pen.setLineDash((!rough && DASHES[kind]) || []);
    pen.lineWidth = isNear ? 2 : isArrowed ? 1.5 : rough ? 1 / devicePixelRatio : 1;
    pen.beginPath();
    for (const spring of springs) {
      if (spring.kind !== kind) continue;
      pen.moveTo(camera.screenX(spring.from), camera.screenY(spring.from));
      pen.lineTo(camera.screenX(spring.to), camera.screenY(spring.to));
      if (isArrowed) paintArrow(scene, spring);
    }
    pen.stroke();
  }
  pen.setLineDash([]);
  pen.globalAlpha = 1;
}

/** @param {Scene} scene @param {Body} body */
function paintBody({ pen, camera, lit, selected, hovered, rough }, body) {
  const [x, y, radius] = [camera.screenX(body), camera.screenY(body), camera.screenRadius(body)];
  if (x < -radius || y < -radius || x > camera.width + radius || y > camera.height + radius) return;
  const strength = 0.3 + 0.7 * Math.sqrt(Math.min(body.activation, 1));
  pen.fillStyle = colour(body.category, lit ? (lit.has(body) ? 1 : strength * UNLIT) : strength);
  if (rough && radius < LARGEST_SQUARE) {
    pen.fillRect(x - 0.85 * radius, y - 0.85 * radius, 1.7 * radius, 1.7 * radius);
  } else {
    pen.beginPath();
    pen.arc(x, y, radius, 0, TURN);
    pen.fill();
  }
  if (body === selected || body === hovered || body.pinned) {
    pen.strokeStyle = body === selected ? colour("text") : colour(body.category);
    pen.lineWidth = body === selected ? 2 : 1.25;
    pen.beginPath();
    pen.arc(x, y, radius + 3, 0, TURN);
    pen.stroke();
  }
}

/** @param {Scene} scene */
export function paint(scene) {
  const { pen, camera, layout } = scene;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.globalAlpha = 1;
  pen.fillStyle = colour("stage");
  pen.fillRect(0, 0, camera.width + 1, camera.height + 1);
  const isInFocus = (/** @type {Body} */ body) => body === scene.selected || body === scene.hovered;
  const near = layout.springs.filter(({ from, to }) => isInFocus(from) || isInFocus(to));
  paintSprings(scene, layout.springs);
  paintSprings(scene, near, true);
  for (let at = layout.bodies.length - 1; at >= 0; at--) paintBody(scene, layout.bodies[at]);
  if (!scene.rough) paintLabels(scene);
}
