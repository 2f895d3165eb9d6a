// What the panel says of a traced column: its formula, its origins and its whole impact.
"use strict";

const LONGEST_UNFOLDED_FORMULA = 400;

/**
 * @param {Trace} trace
 * @param {Explorer} explorer
 */
function tracePanel({ start, origin, impact }, explorer) {
  const { node } = start;
  const column = known(explorer.graph.column(start));
  const isMetric = node.traits.type === "metric";
  const facts = [!isMetric && _("in {name}", { name: node.title }), column.type.toLowerCase(), KIND_WORDS[column.kind]]
    .filter(Boolean)
    .join(" · ");
  const uses = explorer.graph.details(node).uses.filter(({ role }) => role !== "read");
  const unknownAbove = [...origin.columns.keys()].filter(isUncertain);
  return [
    panelHead(
      [glyph(isMetric ? "metric" : "column"), itemName(isMetric ? node.title : column.name)],
      [facts],
      () => explorer.dismiss(),
    ),
    explorer.graph.showsGone && h("p", { class: "panel-summary" }, _("It is gone. This is what relied on it.")),
    column.summary && h("p", { class: "panel-summary" }, column.summary),
    column.formula && column.kind !== "passthrough" && formulaBlock(column.formula),
    lineageCaveat(node, explorer.graph.details(node)),
    h(
      "div",
      { class: "panel-actions" },
      h("a", { class: "button", href: pageOf(node, isMetric ? "definition" : column.anchor) }, _("Open page")),
      action(_("Back to the {type}", { type: typeName(node) }), () => explorer.dismiss()),
    ),
    h("h2", { class: "panel-section" }, _("Impact")),
    ...impactLists(start, impact, explorer),
    h("h2", { class: "panel-section" }, pgettext("of a column", "Origin")),
    !origin.edges.length &&
      h(
        "p",
        { class: "panel-summary" },
        column.kind === "constant" ? _("It is made from no column.") : _("Nothing is known to lie above it."),
      ),
    columnList(_("Made from"), refsOf(origin.columns), explorer),
    nodeList(_("Not fully traced"), unknownAbove, (other) => explorer.centreOn(other), doubtOf),
    panelList(_("Rows shaped by"), uses, (use) => [columnItem(use, ROLE_WORDS[use.role], "", explorer)]),
    ...conditionLists(start, origin, explorer),
  ];
}

/** @param {string} formula */
function formulaBlock(formula) {
  if (formula.length <= 1.2 * LONGEST_UNFOLDED_FORMULA) return h("code", { class: "panel-formula" }, formula);
  const start = h("code", {}, `${formula.slice(0, LONGEST_UNFOLDED_FORMULA)}…`);
  const summary = h("summary", {}, start, h("span", {}, _("Show all")), h("span", {}, _("Show less")));
  return h("details", { class: "long-sql panel-formula" }, summary, h("code", {}, formula));
}

/**
 * @param {ColumnRef} start
 * @param {ColumnOrigin} origin
 * @param {Explorer} explorer
 */
function conditionLists(start, { columns, carriers }, explorer) {
  const { graph } = explorer;
  const path = new Map([[start.node, new Set([start.column])], ...columns]);
  /** @type {(title: string, nodes: Iterable<GraphNode>) => HTMLElement | null} */
  const listOf = (title, nodes) =>
    panelList(title, conditionsOf(graph, nodes, path), ({ node, clause, expression, someRows }) => [
      panelItem(
        () => explorer.inspect(node),
        glyph(node.traits.layer),
        itemName(node.title),
        itemNote(someRows ? _("{clause}, some rows", { clause }) : clause),
        h("code", {}, expression),
      ),
    ]);
  const others = [...reach(carriers, "inputs").keys()].filter(
    (node) => !carriers.has(node) && node.traits.lineage && !isSemantic(node),
  );
  const label = ngettext(
    "List the conditions of {count} other model that it reads",
    "List the conditions of {count} other models that it reads",
    others.length,
  );
  return [
    listOf(_("Conditions that chose its rows"), carriers),
    others.length > 0 &&
      listLater(label, others, graph, () => listOf(_("Conditions in other models"), others)),
  ];
}

/**
 * A button that becomes a list. Its nodes can lie all over the project, so they load when asked for.
 * @param {string} label
 * @param {GraphNode[]} nodes
 * @param {Graph} graph
 * @param {() => HTMLElement | null} makeList
 */
function listLater(label, nodes, graph, makeList) {
  const show = async () => {
    await graph.load(nodes);
    const list = makeList() ?? h("p", { class: "muted" }, _("There are no others."));
    button.replaceWith(list);
    /** @type {HTMLElement | null} */ (list.querySelector("a, button"))?.focus();
  };
  const click = () => void show().catch((error) => button.replaceChildren(error.message));
  const button = h("button", { type: "button", class: "panel-more", click }, label);
  return button;
}

/**
 * @param {ColumnRef} start
 * @param {Impact} impact
 * @param {Explorer} explorer
 */
function impactLists(start, impact, explorer) {
  const { columns, shaped, unsure, below, configs } = impact;
  const { graph } = explorer;
  const refs = refsOf(columns).filter(({ node }) => !isSemantic(node));
  const fields = refsOf(columns).filter(({ node }) => node.traits.type === "semantic_model");
  const touched = [...new Set([...columns.keys(), ...shaped.keys(), ...unsure, ...below])];
  const configured = configs.flatMap(({ owner }) => graph.byId.get(owner) ?? []);
  const owners = tally(
    [...new Set([...touched, ...configured])].flatMap((node) =>
      node === start.node ? [] : node.traits.owners,
    ),
    (owner) => owner,
  );
  const ofType = (/** @type {string} */ type) => touched.filter((node) => node.traits.type === type);
  const isModel = (/** @type {GraphNode} */ node) => !isConsumer(node) && node.traits.type !== "analysis";
  const metrics = ofType("metric");
  const figures = [
    figure(refs.length, "column"),
    figure(touched.filter(isModel).length, "model"),
    metrics.length > 0 && figure(metrics.length, "metric"),
    figure(ofType("exposure").length, "exposure"),
  ];
  const show = (/** @type {GraphNode} */ node) => explorer.pointOut(node);
  const rolesOf = (/** @type {GraphNode} */ node) =>
    [...(shaped.get(node) ?? [])].map((role) => ROLE_WORDS[role]).join(", ");
  const tests = testLists(start, impact, graph);
  const type = TYPE_WORDS[start.node.traits.type === "metric" ? "metric" : "column"];
  const verdict =
    configs.length || tests.some(Boolean)
      ? _("No other node uses this {type}, but what follows does or may.", { type })
      : _("Nothing in the project uses this {type}.", { type });
  return [
    touched.length
      ? h("p", { class: "panel-figures" }, ...figures)
      : h("p", { class: "panel-summary" }, verdict),
    nodeList(_("Exposures"), ofType("exposure"), show, (node) => node.traits.owners.join(", ")),
    nodeList(_("Metrics"), metrics, show, (node) => (unsure.has(node) ? _("may use it") : rolesOf(node))),
    nodeList(_("Saved queries"), ofType("saved_query"), show, rolesOf),
    columnList(_("Columns made from it"), refs, explorer),
    columnList(_("Measures, dimensions and entities"), fields, explorer),
    nodeList(
      _("Semantic models"),
      ofType("semantic_model").filter((node) => !columns.has(node)),
      show,
    ),
    nodeList(
      _("Models that filter on it, join on it or name it"),
      [...shaped.keys()].filter(isModel),
      show,
      rolesOf,
    ),
    nodeList(_("Models that may use it"), [...unsure].filter(isModel), show, doubtOf),
    nodeList(_("Analyses that may use it"), ofType("analysis"), show),
    nodeList(_("Models below those"), [...below].filter(isModel), show),
    ...[true, false].map((isCertain) =>
      panelList(
        isCertain ? _("Configs and hooks that name it") : _("Configs and hooks that may read it"),
        configs.filter((config) => config.isCertain === isCertain),
        (config) => [configItem(config, explorer)],
      ),
    ),
    ...tests,
    panelList(_("Owners"), [...owners], ([owner, count]) => [
      h("span", { class: "panel-item" }, h("span"), itemName(owner), itemNote(nodeCount(count))),
    ]),
  ];
}

/** @type {(count: number, type: string) => HTMLElement} The number stands out from the words around it. */
const figure = (count, type) => {
  const text = TYPE_COUNTS[type](count).replace(numeral(count), "{count}");
  return h("span", {}, ...filledWith(text, { count: [h("strong", {}, numeral(count))] }), " ");
};

/**
 * @param {Impact["configs"][number]} config
 * @param {Explorer} explorer
 */
function configItem({ owner, setting, node, column }, explorer) {
  const home = explorer.graph.byId.get(owner);
  const name = h(
    "span",
    { class: "item-name" },
    h("span", { class: "item-node" }, `${home?.title ?? "dbt_project.yml"}: `),
    ...breakable(setting),
  );
  const note = itemNote(...breakable(node === home ? column : `${node.title}.${column}`));
  return home
    ? panelItem(() => explorer.pointOut(home), glyph(home.traits.layer), name, note)
    : h("span", { class: "panel-item" }, h("span"), name, note);
}

/**
 * @param {ColumnRef} start
 * @param {Impact} impact
 * @param {Graph} graph
 */
function testLists(start, impact, graph) {
  const direct = testsOfColumns(start, impact, graph);
  const tested = whollyTested(impact);
  const listRest = () => {
    const listed = new Set(direct.map((test) => test.anchor));
    const rest = tested
      .flatMap((node) => graph.details(node).tests)
      .filter((test) => !listed.has(test.anchor));
    return testList(_("Tests of rows that may change"), rest);
  };
  const label = ngettext(
    "List the tests of {count} model whose rows may change",
    "List the tests of {count} models whose rows may change",
    tested.length,
  );
  return [
    testList(_("Tests of these columns"), direct),
    tested.length > 0 && listLater(label, tested, graph, listRest),
  ];
}

/**
 * @param {string} title
 * @param {TestDetails[]} tests one that reads two nodes may come twice
 */
function testList(title, tests) {
  /** @param {TestDetails} test */
  const render = ({ home, label, status, ageing, anchor }) => [
    h(
      "a",
      { class: "panel-item", href: home ? pageOf(home, anchor) : `${SITE_ROOT}tests.html` },
      statusMark(agedStatus(status, ageing)),
      itemName(label),
      itemNote(home?.title),
    ),
  ];
  const distinct = new Map(tests.map((test) => [test.anchor, test]));
  return panelList(
    title,
    [...distinct.values()],
    render,
    ({ home, label }) => `${home?.title ?? ""} ${label}`,
  );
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
    return [columnItem(ref, KIND_WORDS[kind] ?? "", kind === "passthrough" ? "" : formula, explorer)];
  };
  return panelList(title, refs, render, ({ node, column }) => `${node.title}.${column}`);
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
    ref.node.traits.type !== "metric" && h("span", { class: "item-node" }, `${ref.node.title}.`),
    ...breakable(ref.node.traits.type === "metric" ? ref.node.title : ref.column || _("hidden column")),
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
