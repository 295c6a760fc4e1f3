// Labels for the bodies that matter most, as many as fit without touching each other.

import { colour } from "../theme.js";

/**
 * @typedef {import("./layout.js").Body} Body
 * @typedef {import("./paint.js").Scene} Scene
 * @typedef {{x: number, y: number, width: number}} Box
 */

const HEIGHT = 20;
const INSET = 6;
const CHARS = 34;
const CHARS_IN_FOCUS = 60;
const PIXELS_PER_LABEL = 48_000;
const TRIES_PER_LABEL = 6;
const TOOLS_HEIGHT = 48;
const RESTLESS = 0.16; // in a hotter layout, labels would only flicker

/** @param {string} text @param {number} size */
function shorten(text, size) {
  const letters = [...text];
  if (letters.length <= size) return text;
  const start = letters.slice(0, size).join("");
  const space = start.lastIndexOf(" ");
  return `${start.slice(0, space > size * 0.6 ? space : undefined).replace(/[,.:;]$/, "")}…`;
}

/** @param {Box} box @param {number} x @param {number} y @param {number} margin */
function covers(box, x, y, margin) {
  const isAcross = x > box.x - margin && x < box.x + box.width + margin;
  return isAcross && y > box.y - margin && y < box.y + HEIGHT + margin;
}

/**
 * The place beside the body that hides the least, if any is free.
 * @param {Scene} scene @param {Body} body @param {number} width @param {Box[]} taken
 * @param {{x: number, y: number, radius: number, weight: number}[]} dots
 */
function placeFor({ camera, selected, hovered }, body, width, taken, dots) {
  const isRinged = body === selected || body === hovered;
  const [x, y] = [camera.screenX(body), camera.screenY(body)];
  const gap = camera.screenRadius(body) + (isRinged ? 7 : 1);
  const centred = Math.max(4, Math.min(x - width / 2, camera.width - width - 4));
  const places = [
    { x: x + gap, y: y - HEIGHT / 2, width },
    { x: x - gap - width, y: y - HEIGHT / 2, width },
    { x: centred, y: y + gap, width },
    { x: centred, y: y - gap - HEIGHT, width },
  ];
  const touches = (/** @type {Box} */ a, /** @type {Box} */ b) =>
    a.x < b.x + b.width + 8 && b.x < a.x + a.width + 8 && Math.abs(a.y - b.y) < HEIGHT + 6;
  const free = places
    .filter((box) => box.x >= 4 && box.x + width <= camera.width - 4)
    .filter((box) => box.y > TOOLS_HEIGHT && box.y + HEIGHT < camera.height - TOOLS_HEIGHT)
    .filter((box) => !taken.some((other) => touches(box, other)))
    .map((box) => {
      let hidden = 0;
      for (const dot of dots) if (covers(box, dot.x, dot.y, dot.radius)) hidden += dot.weight;
      return { box, hidden };
    });
  return free.sort((a, b) => a.hidden - b.hidden)[0];
}

/** @param {Scene} scene @param {Box} box @param {string} text @param {boolean} inFocus */
function paintLabel({ pen }, box, text, inFocus) {
  pen.globalAlpha = inFocus ? 1 : 0.82;
  pen.fillStyle = colour(inFocus ? "text" : "stage");
  pen.beginPath();
  pen.roundRect(box.x, box.y, box.width, HEIGHT, 5);
  pen.fill();
  pen.globalAlpha = 1;
  pen.fillStyle = colour(inFocus ? "stage" : "text");
  pen.fillText(text, box.x + INSET, box.y + HEIGHT / 2 + 0.5);
}

/** Shows which of the bodies near a label it names. @param {Scene} scene @param {Body} body */
function outline({ pen, camera }, body) {
  pen.strokeStyle = colour("text", 0.8);
  pen.lineWidth = 1.25;
  pen.beginPath();
  pen.arc(camera.screenX(body), camera.screenY(body), camera.screenRadius(body), 0, 2 * Math.PI);
  pen.stroke();
}

/** @param {Scene} scene */
export function paintLabels(scene) {
  const { pen, camera, layout, lit, selected, hovered } = scene;
  pen.font = "12px Inter, system-ui, sans-serif";
  pen.textBaseline = "middle";
  const isSparse = layout.bodies.length < 150;
  const dots = layout.bodies
    .map((body) => ({
      body,
      x: camera.screenX(body),
      y: camera.screenY(body),
      radius: camera.screenRadius(body) + (body === selected ? 5 : 0),
      weight: (lit ? lit.has(body) : body.lesson || isSparse) ? 3 : lit ? 0.2 : 0.7,
    }))
    .filter(({ x, y }) => x > 0 && y > 0 && x < camera.width && y < camera.height);
  const visible = new Set(dots.map(({ body }) => body));
  const wanted = new Set([
    hovered,
    selected,
    ...(layout.heat > RESTLESS ? [] : [...scene.near, ...(lit ?? visible)]),
  ]);
  const most = Math.max(4, (camera.width * camera.height) / PIXELS_PER_LABEL);
  /** @type {Box[]} */
  const taken = [];
  const said = new Set(); // passages of one exchange begin alike
  let tries = 0;
  for (const body of wanted) {
    if (!body || !visible.has(body)) continue;
    const inFocus = body === selected || body === hovered;
    const text = shorten(body.label, body === hovered ? CHARS_IN_FOCUS : CHARS);
    if (said.has(text) && !inFocus) continue;
    if (taken.length >= most || ++tries > most * TRIES_PER_LABEL) break;
    const place = placeFor(scene, body, pen.measureText(text).width + 2 * INSET, taken, dots);
    if (place && (body === hovered || place.hidden < 3)) {
      taken.push(place.box);
      said.add(text);
      paintLabel(scene, place.box, text, inFocus);
      if (!inFocus) outline(scene, body);
    }
  }
}
