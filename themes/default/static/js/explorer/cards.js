// What is inside a card: a node with its columns, or a folder of nodes.
"use strict";

const ROW_LETTERS = 24;

/** @type {Record<string, string>} */
const CHANGE_WORDS = { added: _("added"), changed: _("changed"), breaking: _("breaking") };

/** @type {Record<string, (count: number) => string>} */
const TYPE_COUNTS = {
  model: (count) => ngettext("{count} model", "{count} models", count),
  source: (count) => ngettext("{count} source", "{count} sources", count),
  seed: (count) => ngettext("{count} seed", "{count} seeds", count),
  snapshot: (count) => ngettext("{count} snapshot", "{count} snapshots", count),
  exposure: (count) => ngettext("{count} exposure", "{count} exposures", count),
  metric: (count) => ngettext("{count} metric", "{count} metrics", count),
  semantic_model: (count) => ngettext("{count} semantic model", "{count} semantic models", count),
  saved_query: (count) => ngettext("{count} saved query", "{count} saved queries", count),
  analysis: (count) => ngettext("{count} analysis", "{count} analyses", count),
  function: (count) => ngettext("{count} function", "{count} functions", count),
  outside: (count) => ngettext("{count} outside table", "{count} outside tables", count),
  column: (count) => ngettext("{count} column", "{count} columns", count),
};

/** @type {(count: number) => string} */
const nodeCount = (count) => ngettext("{count} node", "{count} nodes", count);

/**
 * All that a card's contents depend on, so that an unchanged card is not built again.
 * @param {Card} card
 * @param {ViewState} state
 */
function signatureOf(card, state) {
  const { key, nodes, rows, hidden } = card;
  const toggles = [state.inputs, state.outputs, state.columns].map((list) => list.includes(key));
  const traced = [!!state.column, state.node === key && state.column];
  return JSON.stringify([
    nodes.reduce((sum, node) => sum + node.number, 0),
    nodes.length,
    statusOf(nodes[0]),
    rows,
    hidden,
    toggles,
    traced,
  ]);
}

/**
 * @param {Card} card
 * @param {Explorer} explorer
 */
function cardBody(card, explorer) {
  return card.nodes.length > 1 ? folderBody(card, explorer) : nodeBody(card, card.nodes[0], explorer);
}

/**
 * A button in a card. `name` lets the keyboard's focus find it again when the card is rebuilt.
 * @param {string} name
 * @param {Parameters<typeof h>[1]} attributes
 * @param {Child[]} children
 */
const control = (name, attributes, ...children) =>
  h("button", { type: "button", "data-control": name, ...attributes }, ...children);

/**
 * The name, and below it the facts, for as long as there is room for both.
 * @param {Card} card
 * @param {Child[]} facts
 */
const cardText = (card, ...facts) =>
  h(
    "span",
    { class: "node-text" },
    h("span", { class: "node-name" }, ...breakable(titleOf(card))),
    h("span", { class: "node-facts" }, ...facts),
  );

/**
 * @param {Card} card
 * @param {GraphNode} node
 * @param {Explorer} explorer
 */
function nodeBody(card, node, explorer) {
  const { layer, materialized, troubleAbove, change } = node.traits;
  const { status, word } = statusOf(node);
  const isTainted = troubleAbove && !TROUBLES.includes(status);
  const kind = (node.traits.type === "model" && materialized) || typeName(node);
  const head = control(
    "head",
    { class: "node-head", title: node.title, click: () => explorer.inspect(node) },
    glyph(layer),
    status && statusMark(statusOf(node)),
    cardText(
      card,
      h(
        "span",
        {},
        h("span", { class: "node-kind" }, kind),
        word && h("span", { class: "node-health" }, word),
      ),
      change && h("span", { class: `node-flag change-${change}` }, CHANGE_WORDS[change]),
      isUncertain(node) && h("span", { class: "node-flag" }, doubtOf(node)),
      isTainted && h("span", { class: "node-trouble" }, _("trouble upstream")),
    ),
  );
  return h(
    "div",
    {
      class: `node-body layer-${layer} is-${status || "not_run"}${isTainted ? " tainted" : ""}`,
    },
    head,
    ...card.rows.map((row) => sized(rowElement(row, node, explorer), row)),
    hasFoot(card) && columnsToggle(node, explorer),
    hopHandle(card, "inputs", explorer),
    hopHandle(card, "outputs", explorer),
  );
}

/**
 * @param {HTMLElement} element
 * @param {Row} row
 */
function sized(element, row) {
  element.style.height = `${heightOf(row)}px`;
  element.style.setProperty("--name-height", `${nameHeightOf(row)}px`);
  element.style.setProperty("--formula-lines", String(linesInRow(formulaPieces(row))));
  return element;
}

/**
 * @param {Row} row
 * @param {GraphNode} node
 * @param {Explorer} explorer
 */
function rowElement(row, node, explorer) {
  const { key, label, sort, note, formula, lit } = row;
  const name = h("span", { class: "node-row-name" }, ...breakable(label || _("hidden column")));
  if (sort === "more")
    return control(key, { class: "node-row rest", click: () => explorer.inspect(node) }, name);
  if (sort === "role" || !label) return h("div", { class: "node-row role" }, name);
  const chosen = explorer.state.node === node.id && explorer.state.column === label;
  return control(
    key,
    {
      class: lit ? "node-row lit" : "node-row",
      title: formula ? `${label} = ${formula}` : label,
      "aria-pressed": chosen,
      click: () => explorer.trace({ node, column: chosen ? "" : label }),
    },
    name,
    label.length + note.length <= ROW_LETTERS && h("span", { class: "node-row-note" }, note),
    formula && h("code", { class: "node-formula" }, ...wrappable(formulaPieces(row))),
  );
}

/**
 * @param {GraphNode} node
 * @param {Explorer} explorer
 */
function columnsToggle(node, explorer) {
  const click = () => explorer.go({ columns: toggled(explorer.state.columns, node.id) }, node);
  const attributes = { class: "node-foot", "aria-expanded": explorer.state.columns.includes(node.id), click };
  return control("foot", attributes, TYPE_COUNTS.column(node.columnCount));
}

/**
 * The knob at a card's side that brings in one more hop, or takes it away again.
 * @param {Card} card
 * @param {"inputs" | "outputs"} side
 * @param {Explorer} explorer
 */
function hopHandle({ nodes: [node], hidden }, side, explorer) {
  const added = explorer.state[side].includes(node.id) && !explorer.state.column;
  if (!added && !hidden[side]) return null;
  const values = { name: node.title, count: numeral(hidden[side]) };
  const [hide, show] =
    side === "inputs"
      ? [_("Hide the hop upstream of {name}", values), _("Show {count} more upstream of {name}", values)]
      : [_("Hide the hop downstream of {name}", values), _("Show {count} more downstream of {name}", values)];
  const label = added ? hide : show;
  const click = () => explorer.go({ [side]: toggled(explorer.state[side], node.id) }, node);
  const text = added ? "−" : `+${hidden[side]}`;
  // Voice control needs the visible text in the name, and a translation may join the count to a word.
  const name = `${text} ${label}`;
  return control(side, { class: `node-hop ${side}`, title: label, "aria-label": name, click }, text);
}

/**
 * @param {Card} card
 * @param {Explorer} explorer
 */
function folderBody(card, explorer) {
  const statuses = tally(card.nodes, (node) => statusOf(node).status);
  const worst = Object.keys(STATUS_WORDS).find((status) => statuses.has(status)) ?? "not_run";
  const [[layer]] = [...tally(card.nodes, (node) => node.traits.layer)].sort((a, b) => b[1] - a[1]);
  const troubled = TROUBLES.reduce((sum, status) => sum + (statuses.get(status) ?? 0), 0);
  const head = control(
    "head",
    { class: "node-head", title: card.folder.join("/"), click: () => explorer.inspectGroup(card) },
    glyph("folder"),
    troubled > 0 && statusMark(agedStatus(worst)),
    cardText(
      card,
      h("span", {}, _("folder")),
      troubled > 0 && h("span", { class: "node-trouble" }, _("{count} in trouble", { count: numeral(troubled) })),
    ),
  );
  const label = _("Open {nodes}", { nodes: groupSize(card) });
  const foot = control(
    "foot",
    { class: "node-foot", "aria-label": label, "aria-expanded": false, click: () => explorer.open(card) },
    groupSize(card),
  );
  return h("div", { class: `node-body folder layer-${layer} is-${worst}` }, head, foot);
}

/** @type {(group: Group) => string} */
const groupName = ({ folder }) =>
  (folder[0] === "models" && folder.length > 1 ? folder.slice(1) : folder).slice(-2).join("/") ||
  _("Several folders");

/** @param {Group} group */
function groupSize({ nodes, taken }) {
  const types = new Set(nodes.map((node) => node.traits.type));
  const type = types.size === 1 ? nodes[0].traits.type : "";
  if (!taken) return (TYPE_COUNTS[type] ?? nodeCount)(nodes.length);
  return type === "model"
    ? ngettext("{count} more model", "{count} more models", nodes.length)
    : ngettext("{count} more node", "{count} more nodes", nodes.length);
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
function tally(items, keyOf) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const key of items.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}
