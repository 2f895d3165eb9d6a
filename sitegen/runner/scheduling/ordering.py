"""What must finish before what."""

from collections.abc import Iterator, Mapping

from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import REFABLE, TESTS, Manifest, Node

Edges = dict[str, list[str]]  # each node, and those it waits for


def waits_for(manifest: Manifest, selected: set[str], tests_block: bool) -> Edges:
    """Nodes that are not selected stay in, since order and failure pass through them."""
    graph = Graph(manifest)
    nodes = manifest.nodes
    edges = {
        key: list(parents)
        for key, parents in graph.parents.items()
        if key in selected or nodes[key].resource_type not in TESTS
    }
    _sources_wait_for_their_seeds(manifest, edges)
    tests = [nodes[key] for key in edges if nodes[key].resource_type in TESTS]
    for test in tests:
        if test.resource_type == "unit_test" and (model := test.depends_on.nodes[0]) in selected:
            # In a build, each also waits for the model's earlier unit tests: dbt stops at the first failure.
            edges[test.unique_id] = list(edges[model])
            if tests_block:
                edges[model].append(test.unique_id)
            elif nodes[model].materialized == "incremental":  # `this` needs the table's columns
                edges[test.unique_id].append(model)
    if tests_block:
        below = _Below(graph, nodes)
        for test in tests:
            if test.resource_type == "test":
                for blocked in below.first_under_all(graph.parents[test.unique_id]):
                    if nodes[blocked].resource_type in REFABLE:  # dbt lets no test hold back an exposure
                        edges[blocked].append(test.unique_id)
    return edges


def _sources_wait_for_their_seeds(manifest: Manifest, edges: Edges) -> None:
    """Many projects declare their seeds as sources. dbt needs a `seed` before the `build` for that."""

    def place(node: Node) -> str:
        return f"{node.database}.{node.schema}.{node.alias}".lower()

    seeds = {place(seed): seed.unique_id for seed in manifest.of_type("seed") if not seed.depends_on.nodes}
    for source in manifest.of_type("source") if seeds else ():
        if place(source) in seeds:
            edges[source.unique_id].append(seeds[place(source)])


class _Below:
    """A failing test holds back the nodes that descend from everything it tests."""

    def __init__(self, graph: Graph, nodes: Mapping[str, Node]) -> None:
        self.order = [key for key in graph.in_order() if nodes[key].resource_type not in TESTS]
        self.bit = {key: 1 << index for index, key in enumerate(self.order)}
        self.children = {
            key: [child for child in graph.children[key] if child in self.bit] for key in self.order
        }
        self.descendants: dict[str, int] = {}
        for key in reversed(self.order):
            mask = 0
            for child in self.children[key]:
                mask |= self.bit[child] | self.descendants[child]
            self.descendants[key] = mask

    def first_under_all(self, tested: list[str]) -> Iterator[str]:
        if len(tested) == 1:
            yield from self.children[tested[0]]
            return
        common = -1 if tested else 0
        for key in tested:
            common &= self.descendants[key]
        while common:
            first = self.order[(common & -common).bit_length() - 1]
            common &= ~(self.bit[first] | self.descendants[first])
            yield first
