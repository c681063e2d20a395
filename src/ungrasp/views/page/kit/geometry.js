// Points [x, y], poses [x, y, theta] and boxes [x0, y0, x1, y1], for placing things on screen.

export const add = (a, b, times = 1) => [a[0] + times * b[0], a[1] + times * b[1]];
export const heading = (angle) => [Math.cos(angle), Math.sin(angle)];
export const bearing = (v) => Math.atan2(v[1], v[0]);
export const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
export const wrap = (angle) => bearing(heading(angle));
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const mix = (a, b, share) => a.map((value, axis) => value + share * (b[axis] - value));

export function place(pose, [x, y]) {
  const [cos, sin] = heading(pose[2]);
  return [pose[0] + cos * x - sin * y, pose[1] + sin * x + cos * y];
}

export const unplace = (pose, point) => place([0, 0, -pose[2]], add(point, pose, -1));

/** The row at a fractional index. */
export function rowAt(rows, index) {
  const at = clamp(index, 0, rows.length - 1);
  return mix(rows[Math.floor(at)], rows[Math.ceil(at)], at % 1);
}

export function boxOf(points, margin = 0) {
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  for (const point of points) {
    for (const axis of [0, 1]) {
      box[axis] = Math.min(box[axis], point[axis] - margin);
      box[axis + 2] = Math.max(box[axis + 2], point[axis] + margin);
    }
  }
  return box;
}

export const cornersOf = ([x0, y0, x1, y1]) => [
  [x0, y0],
  [x1, y0],
  [x1, y1],
  [x0, y1],
];

export function contains(rings, [x, y]) {
  let inside = false;
  for (const ring of rings) {
    ring.forEach(([ax, ay], index) => {
      const [bx, by] = ring.at(index - 1);
      if (ay > y !== by > y && x < ax + ((bx - ax) * (y - ay)) / (by - ay)) inside = !inside;
    });
  }
  return inside;
}
