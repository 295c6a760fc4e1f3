// Which part of the layout is on the screen.

const PADDING = 64;
const CLOSEST_FIT = 2.6;

export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  width = 0;
  height = 0;
  /** It keeps everything in view until the user takes over. */
  follows = true;

  /** @param {{x: number}} point */
  screenX({ x }) {
    return (x - this.x) * this.zoom + this.width / 2;
  }

  /** @param {{y: number}} point */
  screenY({ y }) {
    return (y - this.y) * this.zoom + this.height / 2;
  }

  /** Bodies grow more slowly than distances, so zooming in makes room. @param {{radius: number}} body */
  screenRadius({ radius }) {
    return radius * Math.min(this.zoom ** 0.6, 2);
  }

  /** @param {number} x @param {number} y */
  toWorld(x, y) {
    return {
      x: (x - this.width / 2) / this.zoom + this.x,
      y: (y - this.height / 2) / this.zoom + this.y,
    };
  }

  /** @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.follows = false;
    this.x -= dx / this.zoom;
    this.y -= dy / this.zoom;
  }

  /** The point under (x, y) stays there. @param {number} factor */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const anchor = this.toWorld(x, y);
    this.zoom = Math.min(Math.max(this.zoom * factor, 0.1), 12);
    this.pan(x - this.screenX(anchor), y - this.screenY(anchor));
  }

  /** @param {{x: number, y: number}} point */
  reveal(point) {
    const [x, y] = [this.screenX(point), this.screenY(point)];
    if (x < 0 || y < 0 || x > this.width || y > this.height) {
      this.pan(this.width / 2 - x, this.height / 2 - y);
    }
  }

  /** @param {{x: number, y: number}[]} points */
  fit(points) {
    if (!points.length) return;
    const xs = points.map(({ x }) => x);
    const ys = points.map(({ y }) => y);
    const [left, right] = [Math.min(...xs), Math.max(...xs)];
    const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
    this.x = (left + right) / 2;
    this.y = (top + bottom) / 2;
    const across = Math.max(this.width - 2 * PADDING, PADDING) / (right - left);
    const down = Math.max(this.height - 2 * PADDING, PADDING) / (bottom - top);
    this.zoom = Math.min(across, down, CLOSEST_FIT);
  }
}
