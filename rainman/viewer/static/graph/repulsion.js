// Every body pushes every other away. A far cell of bodies pushes as one (Barnes and Hut), which
// makes a step n log n.

/**
 * @typedef {import("./layout.js").Body} Body
 * @typedef {{x: number, y: number, mass: number, reach: number, end: number}} Cell
 *   Cells are listed depth first, and `end` is the place after a cell's last descendant.
 */

const FARNESS = 0.9;
const DEEPEST = 20;
const NEAREST_SQUARED = 25;

/**
 * @param {Cell[]} cells @param {Body[]} bodies
 * @param {number} midX @param {number} midY @param {number} size @param {number} depth
 */
function addCell(cells, bodies, midX, midY, size, depth) {
  const cell = { x: 0, y: 0, mass: bodies.length, reach: 0, end: 0 };
  cells.push(cell);
  for (const body of bodies) {
    cell.x += body.x / bodies.length;
    cell.y += body.y / bodies.length;
  }
  if (bodies.length > 1 && depth < DEEPEST) {
    cell.reach = (size * FARNESS) ** 2;
    /** @type {Body[][]} */
    const quarters = [[], [], [], []];
    for (const body of bodies) quarters[+(body.x > midX) + 2 * +(body.y > midY)].push(body);
    quarters.forEach((quarter, at) => {
      const x = midX + (at & 1 ? size : -size) / 4;
      const y = midY + (at & 2 ? size : -size) / 4;
      if (quarter.length) addCell(cells, quarter, x, y, size / 2, depth + 1);
    });
  }
  cell.end = cells.length;
}

/** @param {Body[]} bodies @param {number} strength */
export function repel(bodies, strength) {
  /** @type {Cell[]} */
  const cells = [];
  const extent = bodies.reduce((most, { x, y }) => Math.max(most, Math.abs(x), Math.abs(y)), 1);
  addCell(cells, bodies, 0, 0, 2 * extent, 0);
  for (const body of bodies) {
    let pushX = 0;
    let pushY = 0;
    for (let at = 0; at < cells.length; ) {
      const cell = cells[at];
      const dx = body.x - cell.x;
      const dy = body.y - cell.y;
      const squared = dx * dx + dy * dy;
      if (squared < cell.reach) {
        at++;
      } else {
        const push = cell.mass / Math.max(squared, NEAREST_SQUARED);
        pushX += dx * push;
        pushY += dy * push;
        at = cell.end;
      }
    }
    body.vx += pushX * strength;
    body.vy += pushY * strength;
  }
}
