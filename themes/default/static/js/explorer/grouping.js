// Folds crowds of nodes into one card per folder, so that a picture stays readable at any size.
"use strict";

/**
 * @typedef {object} Group One node, or several that share a card.
 * @property {string} key a single node's id
 * @property {GraphNode[]} nodes
 * @property {string} lane
 * @property {string[]} folder that holds them all
 * @property {number} taken how many of the folder's nodes were let out before these
 */

const MOST_UNFOLDED = 80;
const MOST_FOLDERS = 40;
const MOST_IN_LANES = 90;
const LANE_SIZES = { least: 4, most: 14 };
const OPENED_AT_ONCE = 20;
const EVERY_GROUP = "*";
const MOST_CARDS = 400; // that a reader may unfold in one go

/**
 * @param {Map<GraphNode, string>} lanes
 * @param {Set<GraphNode | undefined>} pinned nodes that always get a card of their own
 * @param {string[]} opened keys of groups
 */
function groupNodes(lanes, pinned, opened) {
  if (opened.includes(EVERY_GROUP) && lanes.size <= MOST_CARDS)
    return [...lanes].map(([node, lane]) => groupOf([node], lane));
  /** @type {Map<string, GraphNode[]>} */
  const members = new Map();
  for (const [node, lane] of lanes) getOrAdd(members, lane, () => []).push(node);
  const inLane = clamp(Math.floor(MOST_IN_LANES / members.size), LANE_SIZES.least, LANE_SIZES.most);
  const groups = [...members].flatMap(([lane, nodes]) => {
    const isWhole = lane === WHOLE_LANE;
    if (nodes.length <= (isWhole ? MOST_UNFOLDED : inLane)) return nodes.map((node) => groupOf([node], lane));
    return foldInto(groupOf(nodes, lane), isWhole ? MOST_FOLDERS : inLane);
  });
  /** @type {(group: Group) => Group[]} */
  const unfold = (group) =>
    group.nodes.length > 1 && opened.includes(group.key) ? partsOf(group).flatMap(unfold) : [group];
  return groups.flatMap(unfold).flatMap((group) => withoutPinned(group, pinned));
}

/**
 * @param {GraphNode[]} nodes
 * @param {string} lane
 * @returns {Group}
 */
function groupOf(nodes, lane, taken = 0) {
  const first = nodes[0].traits.folder;
  let shared = 0;
  while (shared < first.length && nodes.every(({ traits }) => traits.folder[shared] === first[shared]))
    shared++;
  const folder = first.slice(0, shared);
  // A folder's own files are told from the folder with its subfolders.
  const extent = nodes.every(({ traits }) => traits.folder.length === shared) ? taken : "all";
  return {
    key: nodes.length > 1 ? [lane, folder.join("/"), extent].join("~") : nodes[0].id,
    nodes,
    lane,
    folder,
    taken,
  };
}

/**
 * Opens a whole level of folders at a time, for as long as the cards are no more than `limit`.
 * @param {Group} whole
 * @param {number} limit
 */
function foldInto(whole, limit) {
  let groups = [whole];
  for (;;) {
    const next = groups.flatMap((group) => subfoldersOf(group) ?? group);
    if (next.length > limit || next.length === groups.length) return groups;
    groups = next;
  }
}

/** @param {Group} group Nothing when all its nodes are in one folder. */
function subfoldersOf({ nodes, lane, folder }) {
  /** @type {Map<string | undefined, GraphNode[]>} */
  const inside = new Map();
  for (const node of nodes) getOrAdd(inside, node.traits.folder[folder.length], () => []).push(node);
  return inside.size > 1 ? [...inside.values()].map((members) => groupOf(members, lane)) : undefined;
}

/** @param {Group} group What opening it shows: its subfolders, or else its next few nodes. */
function partsOf(group) {
  const subfolders = subfoldersOf(group);
  if (subfolders) return subfolders;
  const nodes = byName(group.nodes);
  const singles = nodes.splice(0, OPENED_AT_ONCE).map((node) => groupOf([node], group.lane));
  return nodes.length ? [...singles, groupOf(nodes, group.lane, group.taken + OPENED_AT_ONCE)] : singles;
}

/**
 * @param {Group} group
 * @param {Set<GraphNode | undefined>} pinned
 */
function withoutPinned(group, pinned) {
  const rest = group.nodes.filter((node) => !pinned.has(node));
  if (rest.length === group.nodes.length) return [group];
  const singles = group.nodes
    .filter((node) => rest.length < 2 || pinned.has(node))
    .map((node) => groupOf([node], group.lane));
  return rest.length < 2 ? singles : [...singles, { ...group, nodes: rest }];
}

const NATURAL_ORDER = new Intl.Collator(LANGUAGE, { numeric: true });

/** @type {(nodes: Iterable<GraphNode>) => GraphNode[]} */
const byName = (nodes) => [...nodes].sort((a, b) => NATURAL_ORDER.compare(a.title, b.title));
