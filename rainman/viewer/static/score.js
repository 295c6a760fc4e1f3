// A hit's score as a bar. score = sum(parts) × (1 + sum(boosts)) × product(factors).

import { el } from "./dom.js";

const BOOST_COLOURS = ["activation", "importance", "feedback"];
const LEAST_NAMED_SHARE = 0.005;

/** Each part's and boost's share of the total. Factors and penalties scale all of them alike.
 * @param {Score} score @returns {[string, number][]} */
function shares({ parts, boosts }) {
  const relevance = Object.values(parts).reduce((sum, part) => sum + part, 0);
  const gains = Object.entries(boosts).map(
    ([name, boost]) => /** @type {[string, number]} */ ([name, boost * relevance]),
  );
  const amounts = [...Object.entries(parts), ...gains].filter(([, amount]) => amount > 0);
  const whole = amounts.reduce((sum, [, amount]) => sum + amount, 0);
  return amounts.map(([name, amount]) => [name, amount / whole]);
}

/** @param {Score} score @param {number} best the score that fills the bar */
export function scoreBar(score, best) {
  const bar = el("span", "bar");
  const key = el("span", "key");
  shares(score).forEach(([name, share], at) => {
    const background = `var(--part-${BOOST_COLOURS.includes(name) ? name : Math.min(at, 2)})`;
    const segment = el("i", { title: name });
    const swatch = el("i", "");
    segment.style.width = `${(100 * share * score.total) / (best || 1)}%`;
    segment.style.background = swatch.style.background = background;
    bar.append(segment);
    if (share >= LEAST_NAMED_SHARE) key.append(el("span", "", swatch, name));
  });
  for (const [name, factor] of Object.entries(score.factors)) {
    if (factor < 1) key.append(el("span", "", `× ${factor.toFixed(2)} ${name}`));
  }
  const total = el("b", "", score.total.toFixed(2));
  return el("span", { className: "score", title: score.lines.join("\n") }, bar, total, key);
}
