// From a scope to cards with their rows and places, and the wires between them.
"use strict";

/**
 * @typedef {object} Row
 * @property {string} key
 * @property {string} label
 * @property {"column" | "role" | "more"} sort
 * @property {string} note its type, or how it is made
 * @property {string} formula
 * @property {boolean} lit it is on the traced value's path, and not only shapes rows
 *
 * @typedef {{ columns: Set<string>, lit: Set<string>, roles: Set<string> }} TracedRows
 * @typedef {Box & Group & { headHeight: number, rows: Row[], hidden: Record<"inputs" | "outputs", number> }} Card
 * @typedef {Link & { from: Card, to: Card, kind: string, count: number, troubled: boolean, path: string }} Wire
 * @typedef {{ cards: Card[], wires: Wire[], cardOf: Map<GraphNode, Card>, area: Area }} Scene
 */

const HEIGHTS = { head: 56, title: 22, line: 20, foot: 26 };
const PADDING = { head: 12, row: 6 };
const TEXT_WIDTHS = { title: BOX_WIDTH - 44, row: BOX_WIDTH - 22 };
const MOST_ROWS = 12;
const MOST_LINES = 4; // of a column's name, and of its formula
const LONGEST_FORMULA = 160;
const MORE_ROW = "more";

/** @type {Record<string, string>} */
const ROLE_WORDS = {
  filter: _("Filter"),
  join: _("Join"),
  group: _("Group by"),
  sort: _("Sort"),
  read: _("Other use"),
};

/** @type {Record<string, string>} How a column is made. */
const KIND_WORDS = {
  passthrough: _("passthrough"),
  rename: _("rename"),
  transform: _("transform"),
  aggregate: _("aggregate"),
  constant: _("constant"),
  metric: _("metric"),
};

/**
 * @param {Graph} graph
 * @param {Scope} scope
 * @param {ViewState} state
 * @returns {Promise<Scene>}
 */
async function makeScene(graph, scope, state) {
  const touched = [state.node, state.card, ...state.inputs, ...state.outputs, ...state.columns].map((id) =>
    graph.byId.get(id),
  );
  const groups = groupNodes(scope.lanes, new Set([scope.centre, ...touched]), state.open);
  const traced = tracedRows(scope, state);
  const singles = groups.flatMap(({ nodes }) => (nodes.length === 1 ? nodes : []));
  await graph.load(singles.filter((node) => traced.has(node) || state.columns.includes(node.id)));
  const cards = inDagOrder(groups).map((group) => {
    const [node] = group.nodes;
    const rows = group.nodes.length > 1 ? [] : rowsOf(graph, node, traced.get(node), state);
    return makeCard(group, rows, scope, state);
  });
  /** @type {Map<GraphNode, Card>} */
  const homes = new Map();
  for (const card of cards) for (const node of card.nodes) homes.set(node, card);
  const wires = wiresOf(scope.edges, homes, cards);
  layOut(cards, wires).forEach((path, index) => (wires[index].path = path));
  return { cards, wires, cardOf: homes, area: areaOf(cards) };
}

/** @param {Group[]} groups */
function inDagOrder(groups) {
  const ranked = groups.map((group) => ({
    group,
    rank: group.nodes.reduce((sum, node) => sum + node.depth, 0) / group.nodes.length,
  }));
  return ranked
    .sort((a, b) => a.rank - b.rank || NATURAL_ORDER.compare(a.group.key, b.group.key))
    .map(({ group }) => group);
}

/** @type {(column: string | undefined, role?: string) => string | undefined} */
const rowKey = (column, role) =>
  role ? `role:${role}` : column === undefined ? undefined : `column:${column}`;

/**
 * The columns and roles that a trace passes through, by node.
 * @param {Scope} scope
 * @param {ViewState} state
 */
function tracedRows({ edges, centre }, state) {
  /** @type {Map<GraphNode, TracedRows>} */
  const traced = new Map();
  if (!state.column || !centre) return traced;
  const of = (/** @type {GraphNode} */ node) =>
    getOrAdd(traced, node, () => ({ columns: new Set(), lit: new Set(), roles: new Set() }));
  /** @type {(node: GraphNode, column: string, isLit: boolean) => void} */
  const add = (node, column, isLit) => {
    of(node).columns.add(column);
    if (isLit) of(node).lit.add(column);
  };
  add(centre, state.column, true);
  for (const { from, fromColumn, to, toColumn, role } of edges) {
    if (fromColumn !== undefined) add(from, fromColumn, !role);
    if (toColumn !== undefined) add(to, toColumn, true);
    if (role) of(to).roles.add(role);
  }
  return traced;
}

/**
 * @param {Graph} graph
 * @param {GraphNode} node
 * @param {TracedRows | undefined} traced
 * @param {ViewState} state
 * @returns {Row[]}
 */
function rowsOf(graph, node, traced, state) {
  const isOpen = state.columns.includes(node.id);
  if (!traced && !isOpen) return [];
  const details = new Map(graph.details(node).columns.map((column) => [column.name, column]));
  const wanted = traced?.columns ?? new Set();
  const names = [...new Set([...details.keys(), ...wanted])].filter((name) => isOpen || wanted.has(name));
  const kept = new Set(
    [...new Set([...(traced?.lit ?? []), ...wanted, ...names])].slice(
      0,
      names.length > MOST_ROWS + 1 ? MOST_ROWS : undefined,
    ),
  );
  /** @type {Row[]} */
  const rows = names
    .filter((name) => kept.has(name))
    .map((name) => columnRow(node, name, details.get(name), !!traced?.lit.has(name)));
  // Values lie above the rows that filter and join, at both ends, so their wires need not cross.
  if (!isOpen) rows.sort((a, b) => Number(b.lit) - Number(a.lit));
  const plain = { note: "", formula: "", lit: false };
  const rest = _("{count} more…", { count: numeral(names.length - kept.size) });
  if (kept.size < names.length) rows.push({ ...plain, key: MORE_ROW, sort: "more", label: rest });
  for (const [role, label] of Object.entries(ROLE_WORDS)) {
    if (traced?.roles.has(role))
      rows.push({ ...plain, key: known(rowKey(undefined, role)), sort: "role", label });
  }
  return rows;
}

/**
 * @param {GraphNode} node
 * @param {string} name
 * @param {ColumnDetails | undefined} details
 * @param {boolean} lit
 * @returns {Row}
 */
function columnRow(node, name, details, lit) {
  const kind = details?.kind ?? "";
  const how = KIND_WORDS[kind] ?? (isUncertain(node) ? _("not traced") : "");
  const note = (lit && how) || (details?.type.toLowerCase() ?? "");
  const formula = lit && kind !== "passthrough" ? (details?.formula.slice(0, LONGEST_FORMULA) ?? "") : "";
  return { key: known(rowKey(name)), sort: "column", label: name, note, formula, lit };
}

/** @type {(pieces: string[]) => number} */
const linesInRow = (pieces) => Math.min(MOST_LINES, linesOf(pieces, TEXT_WIDTHS.row));

/** @type {(row: Row) => string[]} A formula wraps between its names, and not inside them. */
const formulaPieces = ({ formula }) => formula.split(/(?<=[\s(])/);

/** @type {(row: Row) => number} */
const nameHeightOf = (row) => (linesInRow(piecesOf(row.label)) || 1) * HEIGHTS.line + PADDING.row;

/** @type {(row: Row) => number} */
const heightOf = (row) => nameHeightOf(row) + linesInRow(formulaPieces(row)) * HEIGHTS.line;

/** @type {(group: Group) => string} */
const titleOf = (group) => (group.nodes.length > 1 ? groupName(group) : group.nodes[0].shortTitle);

/** @type {(group: Group) => boolean} Whether the card ends in a button that opens it. */
const hasFoot = ({ nodes }) => nodes.length > 1 || nodes[0].columnCount > 0;

/**
 * @param {Group} group
 * @param {Row[]} rows
 * @param {Scope} scope
 * @param {ViewState} state
 * @returns {Card}
 */
function makeCard(group, rows, scope, state) {
  const single = group.nodes.length === 1 ? group.nodes[0] : undefined;
  /** @param {"inputs" | "outputs"} side */
  const hidden = (side) =>
    single && !state.column ? single[side].filter((other) => !scope.lanes.has(other)).length : 0;
  const titleHeight = linesOf(piecesOf(titleOf(group)), TEXT_WIDTHS.title) * HEIGHTS.title;
  const headHeight = Math.max(HEIGHTS.head, titleHeight + PADDING.head);
  return {
    ...group,
    headHeight,
    rows,
    hidden: { inputs: hidden("inputs"), outputs: hidden("outputs") },
    family: single ? group.key : [group.lane, ...group.folder.slice(0, -1)].join("/"),
    height: rows.reduce((sum, row) => sum + heightOf(row), headHeight + (hasFoot(group) ? HEIGHTS.foot : 0)),
    x: 0,
    y: 0,
  };
}

/**
 * How far down its card a row's wires attach. Without a row, they attach to the head.
 * @param {Card} card
 * @param {string | undefined} key
 */
function offsetOf({ headHeight, rows }, key) {
  let top = headHeight;
  for (const row of key ? rows : []) {
    if (row.key === key || (row.key === MORE_ROW && key?.startsWith("column:")))
      return top + nameHeightOf(row) / 2;
    top += heightOf(row);
  }
  return headHeight / 2;
}

/**
 * Edges that join the same two points in the same way are one wire.
 * @param {Edge[]} edges
 * @param {Map<GraphNode, Card>} homes
 * @param {Card[]} cards
 */
function wiresOf(edges, homes, cards) {
  const numbers = new Map(cards.map((card, number) => [card, number]));
  /** @type {Map<string, Wire>} */
  const wires = new Map();
  for (const edge of edges) {
    const [from, to] = [known(homes.get(edge.from)), known(homes.get(edge.to))];
    if (from === to) continue;
    const fromOffset = offsetOf(from, rowKey(edge.fromColumn));
    const toOffset = offsetOf(to, rowKey(edge.toColumn, edge.role));
    const key = `${numbers.get(from)} ${fromOffset} ${numbers.get(to)} ${toOffset} ${edge.kind}`;
    const wire = getOrAdd(wires, key, () => ({
      from,
      fromOffset,
      to,
      toOffset,
      kind: edge.kind,
      count: 0,
      troubled: false,
      path: "",
    }));
    wire.count++;
    wire.troubled ||= edge.from.traits.troubleAbove || TROUBLES.includes(edge.from.traits.status);
  }
  return [...wires.values()];
}

/**
 * @param {Card[]} cards
 * @returns {Area}
 */
function areaOf(cards) {
  if (!cards.length) return { x: 0, y: 0, width: 1, height: 1 };
  const [x, y] = [Math.min(...cards.map((card) => card.x)), Math.min(...cards.map((card) => card.y))];
  const [right, bottom] = [
    Math.max(...cards.map((card) => card.x)) + BOX_WIDTH,
    Math.max(...cards.map((card) => card.y + card.height)),
  ];
  return { x, y, width: right - x, height: bottom - y };
}
