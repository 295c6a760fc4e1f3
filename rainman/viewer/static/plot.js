// A memory's activation over time: solid until now, and dashed for how it fades if left unused.

import { el, when } from "./dom.js";

const WIDTH = 340;
const HEIGHT = 72;
const MARGIN = 5;

/** @param {string} tag @param {Record<string, string | number>} attributes */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** @param {Curve} curve */
export function activationPlot({ points, now, level, uses }) {
  const [start] = points[0];
  const [end] = points[points.length - 1];
  const top = Math.max(1, ...points.map(([, value]) => value));
  const x = (/** @type {number} */ at) =>
    MARGIN + ((at - start) / (end - start)) * (WIDTH - 2 * MARGIN);
  const y = (/** @type {number} */ value) => HEIGHT - (value / top) * (HEIGHT - MARGIN);
  const line = (/** @type {[number, number][]} */ some) =>
    some.map(([at, value]) => `${x(at)},${y(value)}`).join(" ");
  const plot = shape("svg", {
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: "img",
    "aria-label": `Activation over time, now ${level.toFixed(2)}`,
  });
  plot.append(
    shape("polygon", { class: "area", points: line([[start, 0], ...points, [end, 0]]) }),
    shape("polyline", { class: "past", points: line(points.filter(([at]) => at <= now)) }),
    shape("polyline", { class: "ahead", points: line(points.filter(([at]) => at >= now)) }),
    ...uses.map((at) => shape("path", { class: "past", d: `M${x(at)} ${HEIGHT}v-6` })),
    shape("circle", { cx: x(now), cy: y(level), r: 3.5 }),
  );
  const ends = [when(start, { dateStyle: "medium" }), "in 30 days, if unused"];
  return el("figure", "", plot, el("figcaption", "", ...ends.map((text) => el("span", "", text))));
}
