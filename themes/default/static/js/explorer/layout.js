// Places boxes in columns from left to right, and routes their links between them.
"use strict";

/**
 * @typedef {object} Box
 * @property {number} height
 * @property {string} family boxes of one family share a column when they feed each other
 * @property {number} x set by `layOut`, as is `y`
 * @property {number} y
 *
 * @typedef {object} Link
 * @property {Box} from
 * @property {number} fromOffset from the top of the box
 * @property {Box} to
 * @property {number} toOffset
 *
 * @typedef {object} Slot A place in a column: a box, or a gap through which long links pass.
 * @property {Box | null} box
 * @property {number} height
 * @property {number} column
 * @property {number} x
 * @property {number} y
 * @property {Tie[]} before
 * @property {Tie[]} after
 *
 * @typedef {{ other: Slot, shift: number }} Tie A link is level when `y` is `other.y + shift`.
 */

const BOX_WIDTH = 224;
const GUTTER = { least: 64, most: 240, perLink: 2 };
const BOX_GAP = 24;
const LINK_GAP = 8;
const SWEEPS = 4;

/** @type {(value: number, least: number, most: number) => number} */
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

/**
 * @param {Box[]} boxes in their natural order, which settles ties and which way a cycle is cut
 * @param {Link[]} links
 * @returns {string[]} each link's SVG path
 */
function layOut(boxes, links) {
  const linked = new Set(links.flatMap((link) => [link.from, link.to]));
  const columnOf = assignColumns(
    boxes.filter((box) => linked.has(box)),
    links,
  );
  const { columns, passes } = makeSlots(columnOf, links);
  for (const column of columns)
    stack(
      column,
      column.map(() => 0),
    );
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    for (const column of columns) untangle(column, "before");
    for (const column of [...columns].reverse()) untangle(column, "after");
  }
  for (const column of [...columns, ...columns]) stack(column, wishesOf(column, "before", "after"));
  let x = 0;
  for (const column of columns) {
    for (const slot of column) Object.assign(slot.box ?? slot, { x, y: Math.round(slot.y) });
    const leaving = column.reduce((sum, slot) => sum + slot.after.length, 0);
    x += BOX_WIDTH + Math.min(GUTTER.least + leaving * GUTTER.perLink, GUTTER.most);
  }
  const bottom = Math.max(0, ...columns.flat().map((slot) => slot.y + slot.height));
  placeInGrid(
    boxes.filter((box) => !linked.has(box)),
    Math.round(bottom) + 2 * BOX_GAP,
    columns.length,
  );
  return links.map((link, index) => pathOf(link, passes[index]));
}

/**
 * Each box goes right of its parents; one with none goes next to its nearest child. Folders can feed
 * each other in a circle, and then share a column, or else a link is left to run backwards.
 * @param {Box[]} boxes
 * @param {Link[]} links
 */
function assignColumns(boxes, links) {
  const parents = new Map(boxes.map((box) => [box, /** @type {Set<Box>} */ (new Set())]));
  for (const link of links) parents.get(link.to)?.add(link.from);
  /** @type {Map<Box, number>} parents first */
  const columnOf = new Map();
  /** @param {Box} box */
  const parentsOf = (box) => [...(parents.get(box) ?? [])];
  const waiting = new Set(boxes);
  while (waiting.size) {
    const ready = [...waiting].filter((box) => !parentsOf(box).some((parent) => waiting.has(parent)));
    const [first] = waiting;
    const batches = ready.length
      ? ready.map((box) => [box])
      : [[...waiting].filter((box) => box.family === first.family)];
    for (const batch of batches) {
      const column =
        Math.max(-1, ...batch.flatMap(parentsOf).map((parent) => columnOf.get(parent) ?? -1)) + 1;
      for (const box of batch) {
        columnOf.set(box, column);
        waiting.delete(box);
      }
    }
  }
  /** @type {Map<Box, number>} */
  const nearestChild = new Map();
  for (const { from, to } of links) {
    if (!parents.get(from)?.size)
      nearestChild.set(from, Math.min(known(columnOf.get(to)), nearestChild.get(from) ?? Infinity));
  }
  for (const [box, column] of nearestChild) columnOf.set(box, column - 1);
  return columnOf;
}

/**
 * Long links that start at the same point share their gaps, and so run as one line until they part.
 * @param {Map<Box, number>} columnOf
 * @param {Link[]} links
 */
function makeSlots(columnOf, links) {
  /** @type {Slot[][]} */
  const columns = Array.from({ length: Math.max(-1, ...columnOf.values()) + 1 }, () => []);
  /** @type {(box: Box | null, column: number) => Slot} */
  const addSlot = (box, column) => {
    const slot = { box, column, height: box?.height ?? 0, x: 0, y: 0, before: [], after: [] };
    columns[column].push(slot);
    return slot;
  };
  /** @type {(from: Slot, to: Slot, shift: number) => void} */
  const tie = (from, to, shift) => {
    to.before.push({ other: from, shift });
    from.after.push({ other: to, shift: -shift });
  };
  /** @type {Map<Box, { slot: Slot, trunks: Map<number, Slot[]> }>} */
  const places = new Map();
  for (const [box, column] of columnOf) places.set(box, { slot: addSlot(box, column), trunks: new Map() });
  const passes = links.map((link) => {
    const [from, to] = [known(places.get(link.from)), known(places.get(link.to))];
    const between = to.slot.column - from.slot.column - 1;
    if (between < 0) return [];
    const trunk = getOrAdd(from.trunks, link.fromOffset, () => []);
    while (trunk.length < between) {
      const gap = addSlot(null, from.slot.column + trunk.length + 1);
      tie(trunk.at(-1) ?? from.slot, gap, trunk.length ? 0 : link.fromOffset);
      trunk.push(gap);
    }
    tie(trunk[between - 1] ?? from.slot, to.slot, (between ? 0 : link.fromOffset) - link.toOffset);
    return trunk.slice(0, between);
  });
  return { columns, passes };
}

/**
 * Where each slot would best lie for its ties on one side, or on both.
 * @param {Slot[]} column
 * @param {("before" | "after")[]} sides
 */
function wishesOf(column, ...sides) {
  const nearOthers = column.find((slot) => slot.before.length || slot.after.length)?.y ?? 0;
  return column.map((slot) => {
    const ties = sides.flatMap((side) => slot[side]);
    if (!ties.length) return slot.before.length || slot.after.length ? slot.y : nearOthers;
    return ties.reduce((sum, { other, shift }) => sum + other.y + shift, 0) / ties.length;
  });
}

/**
 * Sorts a column by its slots' wishes, which untangles their links, and moves them there.
 * @param {Slot[]} column
 * @param {"before" | "after"} side
 */
function untangle(column, side) {
  const wishes = wishesOf(column, side).map((y, index) => ({ slot: column[index], y }));
  wishes.sort((a, b) => a.y + a.slot.height / 2 - (b.y + b.slot.height / 2));
  wishes.forEach(({ slot }, index) => (column[index] = slot));
  stack(
    column,
    wishes.map(({ y }) => y),
  );
}

/**
 * The places nearest to the wished ones that keep order and gaps: slots that would overlap are
 * pooled, and each pool sits at the mean of its wishes.
 * @param {Slot[]} column
 * @param {number[]} wishes
 */
function stack(column, wishes) {
  /** @type {{ total: number, members: { slot: Slot, offset: number }[] }[]} */
  const pools = [];
  let offset = 0;
  column.forEach((slot, index) => {
    let pool = { total: wishes[index] - offset, members: [{ slot, offset }] };
    for (let last = pools.at(-1); last; last = pools.at(-1)) {
      if (last.total / last.members.length <= pool.total / pool.members.length) break;
      last.total += pool.total;
      last.members.push(...pool.members);
      pool = known(pools.pop());
    }
    pools.push(pool);
    offset += slot.height + (slot.box || column[index + 1]?.box ? BOX_GAP : LINK_GAP);
  });
  for (const { total, members } of pools) {
    for (const member of members) member.slot.y = total / members.length + member.offset;
  }
}

/**
 * Boxes without links go below the rest, each into the shortest column.
 * @param {Box[]} boxes
 * @param {number} top
 * @param {number} columnsAbove
 */
function placeInGrid(boxes, top, columnsAbove) {
  const bottoms = Array(Math.max(columnsAbove, Math.ceil(Math.sqrt(boxes.length / 3)))).fill(top);
  for (const box of boxes) {
    const column = bottoms.indexOf(Math.min(...bottoms));
    Object.assign(box, { x: column * (BOX_WIDTH + GUTTER.least), y: bottoms[column] });
    bottoms[column] += box.height + BOX_GAP;
  }
}

/**
 * @param {Link} link
 * @param {Slot[]} gaps
 */
function pathOf({ from, fromOffset, to, toOffset }, gaps) {
  let [x, y] = [from.x + BOX_WIDTH, from.y + fromOffset];
  let path = `M${x} ${y}`;
  if (to.x === from.x) {
    const bulge = x + clamp(Math.abs(to.y - from.y) / 8, BOX_GAP, GUTTER.least);
    return `${path}C${bulge} ${y} ${bulge} ${to.y + toOffset} ${x} ${to.y + toOffset}`;
  }
  /** @type {(toX: number, toY: number) => void} */
  const curveTo = (toX, toY) => {
    const bend = toX > x ? (toX - x) / 2 : 2 * GUTTER.least;
    path += `C${x + bend} ${y} ${toX - bend} ${toY} ${toX} ${toY}`;
  };
  for (const gap of gaps) {
    curveTo(gap.x, gap.y);
    [x, y] = [gap.x + BOX_WIDTH, gap.y];
    path += `H${x}`;
  }
  curveTo(to.x, to.y + toOffset);
  return path;
}
