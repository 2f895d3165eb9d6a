"""The DAG of a manifest."""

from collections.abc import Iterable, Mapping, Sequence
from graphlib import TopologicalSorter
from typing import TypeVar

from sitegen.manifest.nodes import Manifest

Key = TypeVar("Key")


class Graph:
    """Parents and children by unique id. Every node is a key of both."""

    def __init__(self, manifest: Manifest) -> None:
        nodes = manifest.nodes
        self.parents = {
            node_id: [parent for parent in dict.fromkeys(node.depends_on.nodes) if parent in nodes]
            for node_id, node in nodes.items()
        }
        self.children = children_of(self.parents)

    def ancestors(self, node_ids: Iterable[str], depth: int | None = None) -> set[str]:
        return reachable(self.parents, node_ids, depth)

    def descendants(self, node_ids: Iterable[str], depth: int | None = None) -> set[str]:
        return reachable(self.children, node_ids, depth)

    def in_order(self) -> list[str]:
        """Parents before children. Raises `graphlib.CycleError`."""
        return list(TopologicalSorter(self.parents).static_order())


def children_of(parents: Mapping[Key, Iterable[Key]]) -> dict[Key, list[Key]]:
    """The same edges, reversed."""
    children: dict[Key, list[Key]] = {key: [] for key in parents}
    for key, own in parents.items():
        for parent in own:
            children[parent].append(key)
    return children


def reachable(
    edges: Mapping[Key, Sequence[Key]], starts: Iterable[Key], depth: int | None = None
) -> set[Key]:
    """Return the nodes that are 1 to `depth` edges from `starts`. None means any distance."""
    found: set[Key] = set()
    frontier = set(starts)
    steps = 0
    while frontier and steps != depth:
        frontier = {other for node_id in frontier for other in edges[node_id] if other not in found}
        found |= frontier
        steps += 1
    return found
