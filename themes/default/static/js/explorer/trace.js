// Where a column comes from, and all that a change to it would touch.
"use strict";

/**
 * @typedef {object} Edge
 * @property {GraphNode} from
 * @property {GraphNode} to
 * @property {string} kind
 *   `value`: makes a column. `shape`: filters, joins, groups or sorts rows, or is only named.
 *   `whole`: a plain dependency. `unsure`: may do any of these.
 * @property {string} [fromColumn]
 * @property {string} [toColumn]
 * @property {string} [role] of a `shape` edge
 *
 * @typedef {Map<GraphNode, Set<string>>} Columns
 *
 * @typedef {object} Origin
 * @property {Columns} columns that the value is made from, nearest first
 * @property {Edge[]} edges
 *
 * @typedef {object} Impact
 * @property {Columns} columns made from the value
 * @property {Map<GraphNode, Set<string>>} shaped models that use one of them in these roles
 * @property {Set<GraphNode>} unsure models that may use one, for all that is known
 * @property {Set<GraphNode>} whole all whose rows may change
 * @property {Set<GraphNode>} below the rest: what lies under those two, and consumers of any
 * @property {Edge[]} edges
 *
 * @typedef {{ start: ColumnRef, origin: Origin, impact: Impact }} Trace
 */

/**
 * @param {Graph} graph
 * @param {ColumnRef} start
 * @returns {Promise<Trace>}
 */
async function traceColumn(graph, start) {
  const [origin, impact] = await Promise.all([traceOrigin(graph, start), traceImpact(graph, start)]);
  return { start, origin, impact };
}

/**
 * Adds a column, and says whether it is new.
 * @param {Columns} columns
 * @param {ColumnRef} ref
 */
function addColumn(columns, { node, column }) {
  const own = getOrAdd(columns, node, () => new Set());
  return !own.has(column) && !!own.add(column);
}

/** @type {(columns: Columns) => ColumnRef[]} */
const refsOf = (columns) =>
  [...columns].flatMap(([node, names]) => [...names].map((column) => ({ node, column })));

/** @type {(from: ColumnRef, to: GraphNode, toColumn: string) => Edge} */
const valueEdge = (from, to, toColumn) => ({
  kind: "value",
  from: from.node,
  fromColumn: from.column,
  to,
  toColumn,
});

/** @type {(use: ColumnRef & { role: string }, to: GraphNode) => Edge} */
const shapeEdge = (use, to) => ({
  kind: "shape",
  from: use.node,
  fromColumn: use.column,
  to,
  role: use.role,
});

/**
 * Values are followed all the way. Of filters and joins, those of the column's own model are shown.
 * @param {Graph} graph
 * @param {ColumnRef} start
 * @returns {Promise<Origin>}
 */
async function traceOrigin(graph, start) {
  /** @type {Origin} */
  const { columns, edges } = { columns: new Map(), edges: [] };
  for (let frontier = [start]; frontier.length;) {
    await graph.load(frontier.map(({ node }) => node));
    frontier = frontier.flatMap((ref) => {
      const details = graph.column(ref);
      const inputs = details?.inputs ?? [];
      edges.push(...inputs.map((input) => valueEdge(input, ref.node, ref.column)));
      if (isUncertain(ref.node) && !inputs.length) {
        edges.push(
          ...ref.node.inputs.map((from) => ({ kind: "unsure", from, to: ref.node, toColumn: ref.column })),
        );
      }
      return inputs.filter((input) => addColumn(columns, input));
    });
  }
  const uses = graph.details(start.node).uses.filter(({ role }) => role !== "read");
  return { columns, edges: [...edges, ...uses.map((use) => shapeEdge(use, start.node))] };
}

/**
 * @param {Graph} graph
 * @param {ColumnRef} start
 * @returns {Promise<Impact>}
 */
async function traceImpact(graph, start) {
  /** @type {Impact} */
  const impact = {
    columns: new Map(),
    shaped: new Map(),
    unsure: new Set(),
    whole: new Set(),
    below: new Set(),
    edges: [],
  };
  /** @type {Columns} */
  let frontier = new Map([[start.node, new Set([start.column])]]);
  while (frontier.size) {
    const readers = reach(frontier.keys(), "outputs", 1);
    await graph.load(readers.keys());
    /** @type {Columns} */
    const next = new Map();
    for (const reader of readers.keys()) followInto(graph, reader, frontier, impact, next);
    frontier = next;
  }
  addWholeNodes(graph, impact, start);
  return impact;
}

/**
 * Records how `reader` uses the columns of `frontier`, and adds what it makes of them to `next`.
 * @param {Graph} graph
 * @param {GraphNode} reader
 * @param {Columns} frontier
 * @param {Impact} impact
 * @param {Columns} next
 */
function followInto(graph, reader, frontier, impact, next) {
  const { columns, uses } = graph.details(reader);
  const isLit = (/** @type {ColumnRef} */ ref) => frontier.get(ref.node)?.has(ref.column);
  for (const { name, inputs } of columns) {
    for (const input of inputs) {
      if (!isLit(input)) continue;
      impact.edges.push(valueEdge(input, reader, name));
      const made = { node: reader, column: name };
      if (addColumn(impact.columns, made)) addColumn(next, made);
    }
  }
  for (const use of uses.filter(isLit)) {
    impact.edges.push(shapeEdge(use, reader));
    getOrAdd(impact.shaped, reader, () => new Set()).add(use.role);
  }
  if (!isUncertain(reader)) return;
  impact.unsure.add(reader);
  for (const from of reader.inputs) {
    for (const fromColumn of frontier.get(from) ?? [])
      impact.edges.push({ kind: "unsure", from, fromColumn, to: reader });
  }
}

/**
 * A model whose rows may change touches everything below it. Any touched model touches those of its
 * consumers that do not say which columns they use.
 * @param {Graph} graph
 * @param {Impact} impact
 * @param {ColumnRef} start
 */
function addWholeNodes(graph, { columns, shaped, unsure, whole, below, edges }, start) {
  const lit = [start.node, ...columns.keys()];
  const consumers = lit.flatMap((node) =>
    node.outputs.filter((other) => isConsumer(other) && !graph.details(other).uses.length),
  );
  for (const node of [...shaped.keys(), ...unsure, ...consumers]) whole.add(node);
  for (const node of reach(whole, "outputs").keys()) whole.add(node);
  for (const to of whole) {
    if (!shaped.has(to) && !unsure.has(to) && !columns.has(to)) below.add(to);
    // A node that a column's path already reaches needs no plain edge as well.
    if (!below.has(to)) continue;
    for (const from of to.inputs) {
      const isLit = from === start.node || columns.has(from);
      if (whole.has(from) || (isLit && isConsumer(to))) edges.push({ kind: "whole", from, to });
    }
  }
}

/**
 * The tests that read a touched column, or may.
 * @param {ColumnRef} start
 * @param {Impact} impact
 * @param {Graph} graph
 */
function testsOfColumns(start, { columns }, graph) {
  const lit = new Map([[start.node, new Set([start.column])], ...columns]);
  return [...lit].flatMap(([node, names]) =>
    graph.details(node).tests.filter((test) => test.columns?.some((name) => names.has(name)) ?? true),
  );
}
