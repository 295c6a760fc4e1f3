// The force-directed layout: bodies repel, springs pull, and gravity keeps the islands together.

import { repel } from "./repulsion.js";

/**
 * @typedef {GraphNode & Mass} Body
 * @typedef {{from: Body, to: Body, kind: string, group: string}} Spring
 */

const SPRING_LENGTH = 34;
const REPULSION = 55;
const GRAVITY = 0.07;
const FRICTION = 0.6;
const COOLING = 0.975;
const COLD = 0.004;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const OWN_GROUPS = ["file", "tag", "similar"];

class Mass {
  /** Not a number until it has a place. */
  x = Number.NaN;
  y = Number.NaN;
  vx = 0;
  vy = 0;
  radius = 0;
  degree = 0;
  held = false;
}

export class Layout {
  /** @type {Body[]} */
  bodies = [];
  /** The springs that are switched on. @type {Spring[]} */
  springs = [];
  /** @type {Map<string, Body>} */
  byId = new Map();
  heat = 0;
  /** The stage's width over its height, which the cloud takes on. */
  aspect = 1;

  /** Bodies that were here stay where they are. @param {Graph} graph @param {Set<string>} groups */
  load({ nodes, edges }, groups) {
    const old = this.byId;
    const oldSprings = this.springs.length;
    this.bodies = nodes.map((node) => {
      const body = old.get(node.id) ?? new Mass();
      const radius = 2 + 8 * node.importance ** 1.5;
      return Object.assign(body, node, { radius, degree: 0 });
    });
    this.byId = new Map(this.bodies.map((body) => [body.id, body]));
    this.springs = edges
      .map(([from, to, kind]) => {
        const group = OWN_GROUPS.includes(kind) ? kind : "link";
        return { from: this.bodies[from], to: this.bodies[to], kind, group };
      })
      .filter(({ group }) => groups.has(group));
    for (const { from, to } of this.springs) {
      from.degree++;
      to.degree++;
    }
    const added = this.#placeNewcomers();
    const changes = added + (old.size + added - nodes.length);
    const share = (changes + Math.abs(this.springs.length - oldSprings) / 2) / (nodes.length || 1);
    if (share) this.warm(Math.min(1, 0.04 + share));
  }

  /** Each starts beside a neighbour that has a place, so that clusters begin untangled. */
  #placeNewcomers() {
    /** @type {Map<Body, Body[]>} */
    const neighbours = new Map(this.bodies.map((body) => [body, []]));
    for (const { from, to } of this.springs) {
      neighbours.get(from)?.push(to);
      neighbours.get(to)?.push(from);
    }
    const placed = this.bodies.filter((body) => !Number.isNaN(body.x));
    const before = placed.length;
    /** @param {Body} body @param {{x: number, y: number}} origin @param {number} distance */
    function place(body, origin, distance) {
      body.x = origin.x + distance * Math.cos(placed.length * GOLDEN_ANGLE);
      body.y = origin.y + distance * Math.sin(placed.length * GOLDEN_ANGLE);
      placed.push(body);
    }
    let next = 0;
    for (const body of this.bodies) {
      for (; next < placed.length; next++) {
        for (const other of neighbours.get(placed[next]) ?? []) {
          if (Number.isNaN(other.x)) place(other, placed[next], SPRING_LENGTH);
        }
      }
      // Scattered, or the strongest would crowd the middle and leave no room for their labels.
      const depth = (placed.length * Math.SQRT2) % 1;
      const distance = 22 * Math.sqrt(depth * this.bodies.length);
      if (Number.isNaN(body.x)) place(body, { x: 0, y: 0 }, distance);
    }
    return placed.length - before;
  }

  /** @param {number} heat */
  warm(heat) {
    this.heat = Math.max(this.heat, heat);
  }

  get moving() {
    return this.heat > COLD;
  }

  step() {
    const { heat } = this;
    for (const { from, to } of this.springs) {
      const dx = to.x + to.vx - from.x - from.vx;
      const dy = to.y + to.vy - from.y - from.vy;
      const length = Math.sqrt(dx * dx + dy * dy) || 1;
      const stiffness = 0.7 / Math.min(from.degree, to.degree);
      const pull = ((length - SPRING_LENGTH) / length) * heat * stiffness;
      const share = from.degree / (from.degree + to.degree); // a hub moves less than its leaves
      to.vx -= dx * pull * share;
      to.vy -= dy * pull * share;
      from.vx += dx * pull * (1 - share);
      from.vy += dy * pull * (1 - share);
    }
    repel(this.bodies, REPULSION * heat);
    const stretch = Math.sqrt(this.aspect);
    for (const body of this.bodies) {
      body.vx = body.held ? 0 : (body.vx - (body.x * GRAVITY * heat) / stretch) * FRICTION;
      body.vy = body.held ? 0 : (body.vy - body.y * GRAVITY * heat * stretch) * FRICTION;
      body.x += body.vx;
      body.y += body.vy;
    }
    this.heat *= COOLING;
  }
}
