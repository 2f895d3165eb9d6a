"""Which columns a test or a semantic model is about."""

import re

from sitegen.catalog.inheritance import column_key
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.manifest.nodes import Node

BUILT_IN_TESTS = frozenset({"unique", "not_null", "accepted_values", "relationships"})
_PLAIN_NAME = re.compile(r'\w+|"[^"]+"|`[^`]+`')


def columns_tested(test: Node, traced: NodeLineage | None) -> set[ColumnRef] | None:
    """Return the keys of the columns that a test reads, or None if they are unknown."""
    declared = declared_columns(test)
    if declared is not None or traced is None or traced.status != "traced":
        return declared
    return {column_key(source.node, source.column) for source in traced.reads}


def declared_columns(test: Node) -> set[ColumnRef] | None:
    """Return the columns of a built-in test on a plain column, without tracing. None for any other test."""
    generic = test.test_metadata
    if not generic or generic.name not in BUILT_IN_TESTS or generic.namespace or test.config.where:
        return None
    parents = list(dict.fromkeys(test.depends_on.nodes))
    tested = test.attached_node or (parents[0] if len(parents) == 1 else None)
    columns = [(tested, test.column_name or generic.kwargs.get("column_name"))]
    if generic.name == "relationships":
        columns.append(
            (next((parent for parent in parents if parent != tested), tested), generic.kwargs.get("field"))
        )
    keys = {
        column_key(node_id, name)
        for node_id, name in columns
        if node_id and isinstance(name, str) and _PLAIN_NAME.fullmatch(name)
    }
    return keys if len(keys) == len(columns) else None


def semantic_names(node: Node) -> list[str]:
    """Return the lower-case words in a semantic model's entities, dimensions and measures."""
    parts = [*node.details.entities, *node.details.dimensions, *node.details.measures]
    expressions = " ".join(str(part.get("expr") or part.get("name")) for part in parts).lower()
    return [*re.findall(r"\w+", expressions), *re.findall(r'"([^"]+)"', expressions)]
