// What the panel says of a traced column: its formula, its origins and its whole impact.
"use strict";

/**
 * @param {Trace} trace
 * @param {Explorer} explorer
 */
function tracePanel({ start, origin, impact }, explorer) {
  const { node } = start;
  const column = known(explorer.graph.column(start));
  const facts = [`in ${node.name}`, column.type.toLowerCase(), column.kind].filter(Boolean).join(" · ");
  const uses = explorer.graph.details(node).uses.filter(({ role }) => role !== "read");
  const unknownAbove = [...origin.columns.keys()].filter(isUncertain);
  return [
    panelHead([glyph("column"), itemName(column.name)], [facts], () => explorer.dismiss()),
    column.summary && h("p", { class: "panel-summary" }, column.summary),
    column.formula && column.kind !== "passthrough" && h("code", { class: "panel-formula" }, column.formula),
    lineageCaveat(node, explorer.graph.details(node)),
    h(
      "div",
      { class: "panel-actions" },
      h("a", { class: "button", href: pageOf(node, column.anchor) }, "Open page"),
      action("Back to the model", () => explorer.dismiss()),
    ),
    h("h2", { class: "panel-section" }, "Impact"),
    ...impactLists(start, impact, explorer),
    h("h2", { class: "panel-section" }, "Origin"),
    !origin.edges.length &&
      h(
        "p",
        { class: "panel-summary" },
        column.kind === "constant" ? "It is made from no column." : "Nothing is known to lie above it.",
      ),
    columnList("Made from", refsOf(origin.columns), explorer),
    nodeList(
      "Not fully traced",
      unknownAbove,
      (other) => explorer.centreOn(other),
      (other) => other.traits.lineage,
    ),
    panelList("Rows shaped by", uses, (use) => [columnItem(use, ROLE_WORDS[use.role], "", explorer)]),
  ];
}

/**
 * @param {ColumnRef} start
 * @param {Impact} impact
 * @param {Explorer} explorer
 */
function impactLists(start, impact, explorer) {
  const { columns, shaped, unsure, below } = impact;
  const refs = refsOf(columns);
  const touched = [...new Set([...columns.keys(), ...shaped.keys(), ...unsure, ...below])];
  const consumers = touched.filter(isConsumer);
  const owners = tally(
    touched.filter((node) => node.traits.owner),
    (node) => node.traits.owner,
  );
  const exposures = consumers.filter((node) => node.traits.type === "exposure");
  const figures = {
    column: refs.length,
    model: touched.length - consumers.length,
    exposure: exposures.length,
  };
  const show = (/** @type {GraphNode} */ node) => explorer.pointOut(node);
  const rolesOf = (/** @type {GraphNode} */ node) =>
    [...known(shaped.get(node))].map((role) => ROLE_WORDS[role]).join(", ");
  return [
    touched.length
      ? h(
          "p",
          { class: "panel-figures" },
          ...Object.entries(figures).map(([noun, count]) => figure(count, noun)),
        )
      : h("p", { class: "panel-summary" }, "Nothing in the project uses this column."),
    nodeList(
      "Exposures and metrics",
      new Set([...exposures, ...consumers]),
      show,
      (node) => node.traits.owner || typeName(node),
    ),
    columnList("Columns made from it", refs, explorer),
    nodeList(
      "Models that filter on it, join on it or name it",
      [...shaped.keys()].filter((node) => !isConsumer(node)),
      show,
      rolesOf,
    ),
    nodeList("Models that may use it", unsure, show, (node) => (node.url ? node.traits.lineage : "hidden")),
    nodeList(
      "Models below those",
      [...below].filter((node) => !isConsumer(node)),
      show,
    ),
    ...testLists(start, impact, explorer.graph),
    panelList("Owners", [...owners], ([owner, count]) => [
      h("span", { class: "panel-item" }, h("span"), itemName(owner), itemNote(counted(count, "node"))),
    ]),
  ];
}

/** @type {(count: number, noun: string) => HTMLElement} */
const figure = (count, noun) =>
  h("span", {}, h("strong", {}, count.toLocaleString("en")), ` ${nounFor(count, noun)} `);

/**
 * Tests of models whose rows may change can lie all over the project, so they load when asked for.
 * @param {ColumnRef} start
 * @param {Impact} impact
 * @param {Graph} graph
 */
function testLists(start, impact, graph) {
  const direct = testsOfColumns(start, impact, graph);
  const tested = [...impact.whole].filter((node) => node.testCount);
  const listRest = async () => {
    await graph.load(tested);
    const listed = new Set(direct.map((test) => test.anchor));
    const rest = tested
      .flatMap((node) => graph.details(node).tests)
      .filter((test) => !listed.has(test.anchor));
    const list =
      testList("Tests of rows that may change", rest) ?? h("p", { class: "muted" }, "There are no others.");
    button.replaceWith(list);
    list.querySelector("a")?.focus();
  };
  const click = () => void listRest().catch((error) => button.replaceChildren(error.message));
  const button = h(
    "button",
    { type: "button", class: "panel-more", click },
    `List the tests of ${counted(tested.length, "model")} whose rows may change`,
  );
  return [testList("Tests of these columns", direct), tested.length > 0 && button];
}

/**
 * @param {string} title
 * @param {TestDetails[]} tests one that reads two nodes may come twice
 */
function testList(title, tests) {
  /** @param {TestDetails} test */
  const render = ({ home, label, status, anchor }) => [
    h(
      "a",
      { class: "panel-item", href: pageOf(home, anchor) },
      statusMark(status),
      itemName(label),
      itemNote(home.name),
    ),
  ];
  const distinct = new Map(tests.map((test) => [test.anchor, test]));
  return panelList(title, [...distinct.values()], render, ({ home, label }) => `${home.name} ${label}`);
}

/**
 * @param {string} title
 * @param {ColumnRef[]} refs
 * @param {Explorer} explorer
 */
function columnList(title, refs, explorer) {
  /** @param {ColumnRef} ref */
  const render = (ref) => {
    const { kind = "", formula = "" } = explorer.graph.column(ref) ?? {};
    return [columnItem(ref, kind, kind === "passthrough" ? "" : formula, explorer)];
  };
  return panelList(title, refs, render, ({ node, column }) => `${node.name}.${column}`);
}

/**
 * @param {ColumnRef} ref
 * @param {string} note
 * @param {string} formula
 * @param {Explorer} explorer
 */
function columnItem(ref, note, formula, explorer) {
  const name = h(
    "span",
    { class: "item-name" },
    h("span", { class: "item-node" }, `${ref.node.name}.`),
    ...breakable(ref.column || "hidden column"),
  );
  const click = () => (ref.column ? explorer.trace(ref) : explorer.pointOut(ref.node));
  return panelItem(
    click,
    glyph(ref.node.traits.layer),
    name,
    itemNote(note),
    formula && h("code", {}, formula),
  );
}
