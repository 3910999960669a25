// Places the map's boxes in rows, with what is needed above. It does not touch the page.

/** @import { Arrow, Box } from "./graph.js" */

/**
 * @typedef {{ left: number, top: number, width: number, height: number }} Area
 *
 * @typedef {object} Slot The place of a box, or a lane for arrows through a row. `x` and `y` are its middle.
 * @property {number} width None for a lane.
 * @property {number} row
 * @property {number} x
 * @property {number} y
 * @property {Slot[]} near Those that an arrow joins it to.
 */

export const BOX_HEIGHT = 38;
const GAP = 14;
const LANE = 8;
const MOST_LANES = 400;
const MOST_ROWS = 12;
const SWEEPS = 8;

/** @type {<T>(items: T[], of: (item: T) => number) => number} */
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

/** @param {Slot} slot */
const room = ({ width }) => (width ? width + GAP : LANE);

/** @type {(width: number, row?: number) => Slot} */
const newSlot = (width, row = 0) => ({ width, row, x: 0, y: 0, near: [] });

/**
 * The boxes that have arrows, each after those that it needs. In a cycle, the one that most others wait for goes first.
 * @param {Arrow[]} arrows
 */
function ranked(arrows) {
  /** @typedef {{ box: Box, before: Node[], after: Node[], waitsFor: number, rank: number }} Node */
  /** @type {Map<Box, Node>} */
  const nodes = new Map();
  for (const arrow of arrows) {
    const [from, to] = [arrow.from, arrow.to].map((box) => {
      const node = nodes.get(box) ?? { box, before: [], after: [], waitsFor: 0, rank: -1 };
      nodes.set(box, node);
      return node;
    });
    from.after.push(to);
    to.before.push(from);
    to.waitsFor++;
  }
  const all = [...nodes.values()];
  /** @param {Node} node */
  const urge = ({ after, waitsFor }) => (after.length + 1) / waitsFor ** 2;
  for (let waiting = all; waiting.length; waiting = waiting.filter(({ rank }) => rank < 0)) {
    const ready = waiting.filter(({ waitsFor }) => !waitsFor);
    if (!ready.length) ready.push(waiting.reduce((a, b) => (urge(b) > urge(a) ? b : a)));
    for (const node of ready) {
      node.rank = Math.max(-1, ...node.before.map(({ rank }) => rank)) + 1;
      for (const next of node.after) next.waitsFor--;
    }
  }
  // What needs nothing stands just above its first user, not at the far top.
  for (const node of all.filter(({ before }) => !before.length)) {
    node.rank = Math.max(0, Math.min(...node.after.map(({ rank }) => rank)) - 1);
  }
  // A long chain would make a strip that is too thin to read.
  const depth = Math.max(0, ...all.map(({ rank }) => rank)) + 1;
  const count = Math.min(depth, all.every(({ box }) => box.service) ? MOST_ROWS : MOST_ROWS / 2);
  /** @type {Box[][]} */
  const ranks = Array.from({ length: count }, () => []);
  for (const { box, rank } of all) ranks[Math.floor((rank * count) / depth)].push(box);
  return ranks.map((rank) => rank.sort((a, b) => `${a.group} ${a.key}`.localeCompare(`${b.group} ${b.key}`)));
}

/**
 * Rows of about the same width.
 * @param {Slot[]} slots
 * @param {number} widest
 */
function wrapped(slots, widest) {
  const total = sum(slots, room);
  const width = total / Math.ceil(total / widest);
  /** @type {Slot[][]} */
  const rows = [];
  let used = 0;
  for (const slot of slots) {
    const at = Math.floor((used + room(slot) / 2) / width);
    rows[at] ??= [];
    rows[at].push(slot);
    used += room(slot);
  }
  return rows.filter(Boolean);
}

/**
 * The slots that each arrow passes. It gets a lane through each row, so that it does not seem to end at a box there.
 * @param {Arrow[]} arrows
 * @param {Slot[][]} rows The lanes are added to these.
 * @param {(box: Box) => Slot} slotOf
 */
function routed(arrows, rows, slotOf) {
  /** @param {Arrow} arrow */
  const rowsPassed = ({ from, to }) => Math.max(0, Math.abs(slotOf(to).row - slotOf(from).row) - 1);
  const hasLanes = sum(arrows, rowsPassed) <= MOST_LANES;
  /** @type {Map<string, Slot>} */
  const lanes = new Map();
  return arrows.map((arrow) => {
    const [from, to] = [slotOf(arrow.from), slotOf(arrow.to)];
    const stops = [from];
    for (let step = 1; hasLanes && step <= rowsPassed(arrow); step++) {
      const row = from.row + step * Math.sign(to.row - from.row);
      const key = `${arrow.from.key} ${row} ${arrow.isStart}`;
      const lane = lanes.get(key) ?? newSlot(0, row);
      if (!lanes.has(key)) rows[row].push(lane);
      lanes.set(key, lane);
      stops.push(lane);
    }
    stops.push(to);
    for (const [at, stop] of stops.slice(1).entries()) {
      stop.near.push(stops[at]);
      stops[at].near.push(stop);
    }
    return stops;
  });
}

/**
 * @param {Slot[]} row
 * @param {number} y
 */
function lineUp(row, y) {
  let left = -sum(row, room) / 2;
  for (const slot of row) {
    slot.x = left + room(slot) / 2;
    slot.y = y;
    left += room(slot);
  }
}

/** @param {Slot} slot */
const pull = ({ near }) => sum(near, ({ x }) => x) / near.length;

/**
 * As the `d` of an SVG path. Solid, dashed and upward arrows meet a box at different points.
 * @param {Slot[]} stops
 * @param {boolean} isStart
 */
function pathOf([from, ...stops], isStart) {
  const to = stops[stops.length - 1];
  const sign = to.row < from.row ? -1 : 1;
  const half = (sign * BOX_HEIGHT) / 2;
  const shift = (isStart ? -7 : 7) + (sign < 0 ? 22 : 0);
  let [x, y] = [from.x + shift, from.y + half];
  if (from.row === to.row) return `M${x} ${y}C${x} ${y + 30} ${to.x - 22} ${y + 30} ${to.x - 22} ${y}`;
  let path = `M${x} ${y}`;
  for (const stop of stops) {
    const middle = (y + stop.y - half) / 2;
    const across = stop === to ? stop.x + shift : stop.x;
    const end = stop === to ? stop.y - half : stop.y + half;
    path += `C${x} ${middle} ${across} ${middle - 4 * sign} ${across} ${stop.y - half - 7 * sign}V${end}`;
    [x, y] = [across, end];
  }
  return path;
}

/**
 * Returns the slot of each box and the path of each arrow, in their order, and the area that holds them.
 * @param {Box[]} boxes
 * @param {number[]} widths
 * @param {Arrow[]} arrows
 * @param {number} aspect The width of the frame over its height.
 */
export function layOut(boxes, widths, arrows, aspect) {
  const slots = widths.map((width) => newSlot(width));
  const byBox = new Map(boxes.map((box, at) => [box, slots[at]]));
  const slotOf = (/** @type {Box} */ box) => /** @type {Slot} */ (byBox.get(box));
  const pitch = BOX_HEIGHT + (arrows.length > 3 * boxes.length ? 62 : 38);
  const widest = Math.max(620 * aspect, Math.sqrt(sum(slots, room) * pitch * aspect));

  const rows = ranked(arrows).flatMap((rank) => wrapped(rank.map(slotOf), widest));
  for (const [at, row] of rows.entries()) for (const slot of row) slot.row = at;
  const routes = routed(arrows, rows, slotOf);
  for (const [at, row] of rows.entries()) lineUp(row, at * pitch);
  // Each sweep, down and then up, moves a slot towards those that it is joined to, which undoes crossings.
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const row of sweep % 2 ? rows.toReversed() : rows) {
      row.sort((a, b) => pull(a) - pull(b));
      lineUp(row, row[0].y);
    }
  }
  const loose = slots.filter(({ near }) => !near.length);
  const looseRows = wrapped(loose, widest);
  for (const [at, row] of looseRows.entries()) lineUp(row, rows.length * pitch + at * (BOX_HEIGHT + GAP));

  const width = Math.max(0, ...[...rows, ...looseRows].map((row) => sum(row, room))) + 2 * GAP;
  const height = Math.max(0, ...slots.map(({ y }) => y)) + 2.5 * BOX_HEIGHT;
  return {
    slots,
    paths: routes.map((stops, at) => pathOf(stops, arrows[at].isStart)),
    area: { left: -width / 2, top: -BOX_HEIGHT, width, height },
  };
}
