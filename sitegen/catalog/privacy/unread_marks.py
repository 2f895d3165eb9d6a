"""Failing closed where a node's fault may hide a mark of personal data, or where that mark leads."""

from collections.abc import Iterable

from sitegen.lineage.edges import ColumnRef, column_key
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import DeclaredColumn, Node

_MARKING = frozenset({"*", "tags", "meta", "policy_tags"})


def columns_in_doubt(facts: Facts, personal: Iterable[ColumnRef]) -> set[ColumnRef]:
    """Every column of such a node and of its ancestors, since it is not known which of them hold the data."""
    marked = {column.node for column in personal}
    doubtful = [
        key
        for key, node in facts.manifest.nodes.items()
        if node.fault and not node.test_metadata
        if (key in marked and not node.fault.compiles) or _may_be_marked(node)
    ]
    if not doubtful:
        return set()
    keys, tables = {*doubtful, *Graph(facts.manifest).ancestors(doubtful)}, facts.tables or {}
    return {column_key(key, column.name) for key in keys & tables.keys() for column in tables[key].columns}


def meta_of(node: Node, column: DeclaredColumn | None = None) -> dict[str, object]:
    """The `meta` of the node or its column, with each value that could not be rendered taken as true."""
    meta = (column or node).meta
    if node.fault is None:
        return meta
    above = ("columns", column.name, "meta") if column else ("meta",)
    below = (keys[len(above) :] for keys in node.fault.unknown if keys[: len(above)] == above)
    return meta | {key: True for keys in below for key in keys}


def _may_be_marked(node: Node) -> bool:
    unknown = node.fault.unknown if node.fault else ()
    return any(keys == ("columns",) or not _MARKING.isdisjoint(keys) for keys in unknown)
