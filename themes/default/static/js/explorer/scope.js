// Which nodes and edges a state asks for.
"use strict";

/**
 * @typedef {object} Scope
 * @property {Map<GraphNode, string>} lanes Every node to show. Only nodes of one lane may share a card.
 * @property {Edge[]} edges
 * @property {GraphNode | undefined} centre
 * @property {string} notice
 */

const WHOLE_LANE = "";

/**
 * A selection or a neighbourhood, with the hops that were added to it.
 * @param {Graph} graph
 * @param {ViewState} state
 * @returns {Scope}
 */
function nodeScope(graph, state) {
  const { nodes, centre, notice } = chosenNodes(graph, state);
  const lanes = centre && nodes.has(centre) ? lanesAround(centre, nodes, edgesAmong(nodes)) : new Map();
  for (const node of nodes) if (!lanes.has(node)) lanes.set(node, WHOLE_LANE);
  // An added hop can hang on another, so go round until none brings anything new.
  for (let before = -1; before < lanes.size;) {
    before = lanes.size;
    for (const side of /** @type {const} */ (["inputs", "outputs"])) {
      for (const node of state[side].map((id) => graph.byId.get(id))) {
        for (const other of node && lanes.has(node) ? node[side] : [])
          getOrAdd(lanes, other, () => `${side}:${node?.id}`);
      }
    }
  }
  return { lanes, edges: edgesAmong(lanes), centre, notice };
}

/**
 * @param {Graph} graph
 * @param {ViewState} state
 * @returns {{ nodes: Set<GraphNode>, centre?: GraphNode, notice: string }}
 */
function chosenNodes(graph, state) {
  try {
    const chosen = includedNodes(graph, state);
    const excluded = selectNodes(graph, state.exclude);
    for (const node of excluded.nodes) chosen.nodes.delete(node);
    const notices = excluded.unmatched.flatMap((value) => [
      _("Nothing is called “{value}”, so nothing is excluded by it.", { value }),
      ...didYouMean(graph, value),
    ]);
    return { ...chosen, notice: [chosen.notice, ...notices].filter(Boolean).join(" ") };
  } catch (error) {
    if (!(error instanceof SelectorError)) throw error;
    return { nodes: new Set(), notice: error.message };
  }
}

/**
 * @param {Graph} graph
 * @param {ViewState} state
 */
function includedNodes(graph, { around, up, down, select }) {
  const centre = graph.byId.get(around);
  if (centre) {
    const relatives = [...reach([centre], "inputs", up).keys(), ...reach([centre], "outputs", down).keys()];
    return { nodes: new Set([centre, ...relatives]), centre, notice: "" };
  }
  if (!select.trim()) {
    const notice = around && _("“{name}” is not in this catalog.", { name: around });
    return { nodes: new Set(graph.nodes), notice };
  }
  const { nodes, named, unmatched } = selectNodes(graph, select);
  const notice = unmatched
    .flatMap((value) => [_("Nothing is called “{value}”.", { value }), ...didYouMean(graph, value)])
    .join(" ");
  return { nodes, centre: named.size === 1 ? [...named][0] : undefined, notice };
}

/**
 * @param {Graph} graph
 * @param {string} value
 */
function didYouMean(graph, value) {
  const typed = value.toLowerCase();
  const near = vocabularyOf(graph).filter(
    (word) => startsNearly(word.toLowerCase(), typed) || word.endsWith(`:${value}`),
  );
  const [best] = near.sort((a, b) => a.length - b.length);
  return best ? [_("Did you mean “{name}”?", { name: best })] : [];
}

/** @param {Set<GraphNode> | Map<GraphNode, unknown>} nodes */
function edgesAmong(nodes) {
  /** @type {Edge[]} */
  const edges = [];
  for (const to of nodes.keys()) {
    for (const from of to.inputs) if (nodes.has(from)) edges.push({ kind: "whole", from, to });
  }
  return edges;
}

/**
 * @param {Trace} trace
 * @param {ViewState} state
 * @returns {Scope}
 */
function traceScope({ start, origin, impact }, state) {
  const all = [...origin.edges, ...impact.edges];
  const hasValue = (/** @type {GraphNode} */ node) => node === start.node || impact.columns.has(node);
  const isValue = (/** @type {Edge} */ { kind, from, to }) =>
    kind === "whole"
      ? (hasValue(from) || isConsumer(from)) && isConsumer(to)
      : kind !== "shape" || isConsumer(to);
  const edges = state.edges === "values" ? all.filter(isValue) : all;
  const nodes = new Set([start.node]);
  for (const { from, to } of edges) nodes.add(from).add(to);
  const lanes = lanesAround(start.node, nodes, edges);
  // What merely lies below shares one lane, so that a crowd of it folds and leaves the path in view.
  for (const node of impact.below)
    if (lanes.has(node)) lanes.set(node, isConsumer(node) ? "consumers" : "below");
  return { lanes, edges, centre: start.node, notice: "" };
}

/**
 * A lane for each distance from `centre` by the longest way, so that no edge stays within a lane.
 * @param {GraphNode} centre
 * @param {Set<GraphNode>} nodes
 * @param {Edge[]} edges
 */
function lanesAround(centre, nodes, edges) {
  const distances = new Map([[centre, 0]]);
  const inOrder = [...edges].sort((a, b) => a.from.number - b.from.number);
  for (const { from, to } of inOrder) {
    const distance = distances.get(from);
    if (distance !== undefined) distances.set(to, Math.max(distances.get(to) ?? 0, distance + 1));
  }
  for (const { from, to } of inOrder.reverse()) {
    const distance = distances.get(to) ?? 1;
    if (distance <= 0) distances.set(from, Math.min(distances.get(from) ?? 0, distance - 1));
  }
  return new Map([...nodes].map((node) => [node, String(distances.get(node) ?? WHOLE_LANE)]));
}
