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
 * @property {Set<Body> | null} lit the hits and the selection's neighbours; null lights all
 */

/** @type {Record<string, number[]>} */
const DASHES = { tag: [1, 3], similar: [5, 4] };
const ARROWED = ["supports", "supersedes", "contradicts"];
const UNLIT = 0.4;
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

/** @param {Scene} scene */
function paintSprings(scene) {
  const { pen, camera, layout, selected, hovered, lit } = scene;
  let style = "";
  for (const spring of layout.springs) {
    const { from, to, kind } = spring;
    const isArrowed = ARROWED.includes(kind);
    const isNear = from === selected || to === selected || from === hovered || to === hovered;
    if (kind !== style) {
      style = kind;
      pen.strokeStyle = colour(`edge-${kind}`);
      pen.setLineDash(DASHES[kind] ?? []);
    }
    pen.globalAlpha = isNear ? 1 : lit ? UNLIT : 0.6;
    pen.lineWidth = isNear || isArrowed ? 1.5 : 1 / devicePixelRatio ** 0.5;
    pen.beginPath();
    pen.moveTo(camera.screenX(from), camera.screenY(from));
    pen.lineTo(camera.screenX(to), camera.screenY(to));
    if (isArrowed) paintArrow(scene, spring);
    pen.stroke();
  }
  pen.setLineDash([]);
  pen.globalAlpha = 1;
}

/** @param {Scene} scene @param {Body} body */
function paintBody({ pen, camera, lit, selected, hovered }, body) {
  const [x, y, radius] = [camera.screenX(body), camera.screenY(body), camera.screenRadius(body)];
  if (x < -radius || y < -radius || x > camera.width + radius || y > camera.height + radius) return;
  const strength = 0.3 + 0.7 * Math.sqrt(Math.min(body.activation, 1));
  pen.fillStyle = colour(body.category, lit ? (lit.has(body) ? 1 : strength * UNLIT) : strength);
  pen.beginPath();
  pen.arc(x, y, radius, 0, TURN);
  pen.fill();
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
  paintSprings(scene);
  for (let at = layout.bodies.length - 1; at >= 0; at--) paintBody(scene, layout.bodies[at]);
  paintLabels(scene);
}
