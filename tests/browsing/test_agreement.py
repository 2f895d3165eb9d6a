"""The explorer works out selections and impact in the browser, and must agree with the command line."""

from pathlib import Path

import msgspec

import sitegen
from sitegen.catalog.impact import ColumnGraph
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.lineage.project import trace_tests
from sitegen.manifest.dbt_reader import read_artifacts
from sitegen.site.urls import anchor_of_test

CASES = (Path(__file__).parent / "selector_cases.txt").read_text().splitlines()[1:]
HIDDEN = "model.shop.margins"  # the site knows only its name
SELECTED = """async ([select, exclude]) => {
  const graph = new Graph(await loadData("graph/index"));
  return [...nodeScope(graph, { ...DEFAULT_STATE, select, exclude }).lanes.keys()].map((node) => node.id);
}"""
EVERY_IMPACT = """async () => {
  const graph = new Graph(await loadData("graph/index"));
  await graph.load(graph.nodes);
  const starts = graph.nodes.filter((node) => !isConsumer(node))
    .flatMap((node) => graph.details(node).columns.map(({ name }) => ({ node, column: name })));
  return Promise.all(starts.map(async (start) => {
    const impact = await traceImpact(graph, start);
    const ofRows = [...impact.whole].flatMap((node) => graph.details(node).tests);
    return {
      start: [start.node.id, start.column],
      columns: refsOf(impact.columns).map(({ node, column }) => [node.id, column]),
      nodes: [...impact.columns.keys(), ...impact.whole].map((node) => node.id),
      tests: [...testsOfColumns(start, impact, graph), ...ofRows].map((test) => test.anchor),
    };
  }));
}"""


def test_selectors_select_what_ls_lists(visit, shop):
    page = visit(shop, "lineage.html").page
    shown, listed = {}, {}
    for case in CASES:
        select, _, exclude = case.partition(" -- ")
        ids = page.evaluate(SELECTED, [select, exclude])
        shown[case] = {node_id for node_id in ids if not node_id.startswith("outside.")} - {HIDDEN}
        nodes = sitegen.ls(
            sitegen.Options(project_dir=shop.root, select=select.split(), exclude=exclude.split())
        )
        listed[case] = {node.unique_id for node in nodes if node.resource_type != "test"} - {HIDDEN}
    assert shown == listed
    assert [case for case in CASES if not listed[case]] == ["nothing_of_this_name"]


def test_every_columns_impact_is_that_of_the_impact_command(visit, example):
    lineage = msgspec.convert(example.artifact("lineage.json")["nodes"], dict[str, NodeLineage])
    facts = read_artifacts(example.root / "target")
    tests = trace_tests(facts, lineage, [test.unique_id for test in facts.manifest.of_type("test")])
    graph = ColumnGraph(facts.manifest, lineage, tests)
    impacts = visit(example, "lineage.html").page.evaluate(EVERY_IMPACT)
    assert len(impacts) > 100
    for shown in impacts:
        impact = graph.impact(ColumnRef(*shown["start"]))
        assert {ColumnRef(*pair) for pair in shown["columns"]} == set(impact.columns), shown["start"]
        assert set(shown["nodes"]) == {*impact.nodes, *impact.exposures}, shown["start"]
        assert set(shown["tests"]) >= set(map(anchor_of_test, impact.tests)), shown["start"]
