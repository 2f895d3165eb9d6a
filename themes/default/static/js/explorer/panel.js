// The panel beside the picture: its parts, and what it says of a node or a folder.
"use strict";

const LIST_PAGE = 20;

/**
 * @param {Child[]} title
 * @param {Child[]} facts
 * @param {() => void} close
 */
function panelHead(title, facts, close) {
  const button = h(
    "button",
    { type: "button", class: "panel-close", "aria-label": _("Close the panel"), click: close },
    "×",
  );
  return h(
    "div",
    { class: "panel-head" },
    h("h2", {}, ...title),
    button,
    h("p", { class: "panel-facts" }, ...facts),
  );
}

/** @type {(label: string, click: () => void) => HTMLElement} */
const action = (label, click) => h("button", { type: "button", class: "button", click }, label);

/** @type {(node: GraphNode, anchor?: string) => string} */
const pageOf = (node, anchor) => SITE_ROOT + node.url + (anchor ? `#${anchor}` : "");

/**
 * A titled list, or nothing when it is empty. A long one is built a part at a time and can be filtered.
 * @template T
 * @param {string} title
 * @param {T[]} items
 * @param {(item: T) => Child[]} render
 * @param {(item: T) => string} [textOf]
 */
function panelList(title, items, render, textOf) {
  if (!items.length) return null;
  const list = h("ul");
  const more = h("button", {
    type: "button",
    class: "panel-more",
    click: () =>
      extend(10 * LIST_PAGE)
        ?.querySelector("button")
        ?.focus(),
  });
  let matching = items;
  /** @type {(count: number) => HTMLElement | undefined} Returns the first new item. */
  const extend = (count) => {
    const added = matching
      .slice(list.children.length, list.children.length + count)
      .map((item) => h("li", {}, ...render(item)));
    list.append(...added);
    more.hidden = list.children.length === matching.length;
    more.textContent = _("Show more ({count} left)", { count: numeral(matching.length - list.children.length) });
    return added[0];
  };
  const narrow = () => {
    const typed = comparable(filter.value.trim());
    matching = items.filter((item) => comparable(textOf?.(item) ?? "").includes(typed));
    list.replaceChildren();
    extend(LIST_PAGE);
  };
  const filter = h("input", {
    type: "search",
    class: "input",
    placeholder: pgettext("a list", "Filter"),
    "aria-label": _("Filter: {title}", { title }),
    input: narrow,
  });
  extend(LIST_PAGE);
  const heading = h("h3", {}, title, " ", h("span", {}, numeral(items.length)));
  return h(
    "div",
    { class: "panel-list", role: "group", "aria-label": title },
    heading,
    textOf && items.length > LIST_PAGE && filter,
    list,
    more,
  );
}

/**
 * @param {() => void} click
 * @param {Child[]} children
 */
const panelItem = (click, ...children) =>
  h("button", { type: "button", class: "panel-item", click }, ...children);

/** @type {(text: string) => HTMLElement} */
const itemName = (text) => h("span", { class: "item-name" }, ...breakable(text));

/** @type {(...children: Child[]) => HTMLElement} */
const itemNote = (...children) => h("span", { class: "item-note" }, ...children);

/**
 * @param {string} title
 * @param {Iterable<GraphNode>} nodes
 * @param {(node: GraphNode) => void} choose
 * @param {(node: GraphNode) => string} [noteOf]
 */
function nodeList(title, nodes, choose, noteOf = () => "") {
  /** @param {GraphNode} node */
  const render = (node) => {
    const { layer, status } = node.traits;
    return [
      panelItem(
        () => choose(node),
        glyph(layer),
        itemName(node.title),
        itemNote(noteOf(node), TROUBLES.includes(status) && statusMark(statusOf(node))),
      ),
    ];
  };
  return panelList(title, [...nodes], render, (node) => `${node.title} ${node.name}`);
}

/**
 * @param {GraphNode} node
 * @param {Details} details
 */
function lineageCaveat(node, { reason }) {
  if (!node.url)
    return h(
      "p",
      { class: "panel-caveat" },
      node.traits.type === "outside"
        ? _("SQL names this table, but the project does not declare it.")
        : _("The project hides this node from the catalog."),
    );
  const what = node.traits.lineage === "partial" ? _("Only partly traced") : _("Not traced");
  return (
    isUncertain(node) && h("p", { class: "panel-caveat" }, h("strong", {}, what), reason && `: ${reason}`)
  );
}

/**
 * @param {GraphNode} node
 * @param {Explorer} explorer
 */
function nodePanel(node, explorer) {
  const details = explorer.graph.details(node);
  const { layer, status, materialized, owners, tags } = node.traits;
  const facts = [
    node.title !== node.name && node.name,
    typeName(node),
    node.traits.type === "model" && materialized,
    owners.join(", "),
  ]
    .filter(Boolean)
    .join(" · ");
  const isMetric = node.traits.type === "metric";
  const inspect = (/** @type {GraphNode} */ other) => explorer.inspect(other);
  /** @param {{ name: string, type: string }} column */
  const columnItem = ({ name, type }) => [
    panelItem(
      () => explorer.trace({ node, column: name }),
      glyph("column"),
      itemName(name),
      itemNote(type.toLowerCase()),
    ),
  ];
  /** @param {Details["problems"][number]} problem */
  const problemItem = ({ node: at = node, status, summary }) => [
    panelItem(
      () => inspect(at),
      statusMark(agedStatus(status)),
      itemName(summary),
      itemNote(at !== node && at.title),
    ),
  ];
  return [
    panelHead(
      [glyph(layer), itemName(node.title)],
      [
        status && statusLabel(statusOf(node)),
        h("span", {}, facts),
        ...tags.map((tag) => h("span", { class: "chip" }, tag)),
      ],
      () => explorer.dismiss(),
    ),
    details.summary && h("p", { class: "panel-summary" }, details.summary),
    lineageCaveat(node, details),
    h(
      "div",
      { class: "panel-actions" },
      node.url && h("a", { class: "button", href: pageOf(node) }, _("Open page")),
      isMetric &&
        details.columns.length > 0 &&
        action(pgettext("button", "Trace"), () => explorer.trace({ node, column: details.columns[0].name })),
      action(_("Neighbours"), () => explorer.centreOn(node)),
      action(_("Whole lineage"), () => explorer.centreOn(node, Infinity)),
    ),
    panelList(_("Problems"), details.problems, problemItem),
    details.unlisted > 0 &&
      h(
        "p",
        { class: "note" },
        ngettext("And {count} more problem upstream.", "And {count} more problems upstream.", details.unlisted),
      ),
    !isMetric && panelList(_("Trace a column"), details.columns, columnItem, (column) => column.name),
    panelList(_("Columns that are gone"), details.gone, (name) => columnItem({ name, type: "" }), String),
    nodeList(_("Depends on"), byName(node.inputs), inspect),
    nodeList(_("Used by"), byName(node.outputs), inspect),
  ];
}

/**
 * @param {Card} card
 * @param {Explorer} explorer
 */
function groupPanel(card, explorer) {
  const isTroubled = (/** @type {GraphNode} */ node) => Number(TROUBLES.includes(node.traits.status));
  const members = byName(card.nodes).sort((a, b) => isTroubled(b) - isTroubled(a));
  return [
    panelHead([glyph("folder"), itemName(groupName(card))], [groupSize(card)], () => explorer.dismiss()),
    h(
      "div",
      { class: "panel-actions" },
      action(_("Open in the graph"), () => explorer.open(card)),
    ),
    nodeList(_("Inside"), members, (node) => explorer.inspect(node)),
  ];
}
