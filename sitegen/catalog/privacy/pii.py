"""Which columns hold personal data: those marked as PII, and those computed from them."""

import re
from collections import defaultdict
from collections.abc import Mapping

from sitegen.catalog.inheritance import column_key
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.results import Table

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_NEGATIONS = frozenset({"no", "non", "not", "free", "false", "none", "off", "without"})


def pii_columns(
    manifest: Manifest, lineage: Mapping[str, NodeLineage], tables: Mapping[str, Table] | None = None
) -> dict[ColumnRef, ColumnRef]:
    """Map each column that is marked as personal data, or computed from one, to the marked column.

    A mark on a node covers all its columns, unless some of them have marks of their own.
    """
    marked = {
        column_key(node_id, column.name): ColumnRef(node_id, column.name)
        for node_id, node in manifest.nodes.items()
        for column in node.columns.values()
        if _is_marked(column.tags, column.meta)
    }
    wholly = {node_id for node_id, node in manifest.nodes.items() if _is_marked(node.tags, node.meta)}
    wholly -= {key.node for key in marked}
    if not marked and not wholly:
        return {}
    fed: dict[ColumnRef, list[ColumnRef]] = defaultdict(list)
    for node_id, traced in lineage.items():
        for name, column in traced.columns.items():
            for source in column.inputs:
                fed[column_key(source.node, source.column)].append(column_key(node_id, name))
    marked |= {key: key for key in fed if key.node in wholly}
    for node_id in sorted(wholly):
        table, traced_names = (
            (tables or {}).get(node_id),
            lineage[node_id].columns if node_id in lineage else {},
        )
        built_names = [column.name for column in table.columns] if table else []
        for name in [*manifest.nodes[node_id].columns, *traced_names, *built_names]:
            marked[column_key(node_id, name)] = ColumnRef(node_id, name)
    # Edges name whole structs, so a marked field marks its struct.
    for key, origin in list(marked.items()):
        if "." in key.column and (struct := ColumnRef(key.node, key.column.partition(".")[0])) in fed:
            marked.setdefault(struct, origin)
    reached = list(marked)
    for key in reached:
        for child in fed.get(key, ()):
            if child not in marked:
                marked[child] = marked[key]
                reached.append(child)
    return marked


def _is_marked(tags: list[str], meta: Mapping[str, object]) -> bool:
    """Match `tags: [pii]`, `meta: {contains_pii: true}` or `{classification: PII}`, but not `non_pii`."""
    return bool(tags or meta) and (_says_pii(tags) or _says_pii(meta))


def _says_pii(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(_affirms(item) if _says_pii(key) else _says_pii(item) for key, item in value.items())
    if isinstance(value, list):
        return any(_says_pii(item) for item in value)
    if not isinstance(value, str) or "pii" not in value.lower():
        return False
    words = {word.lower() for word in _WORD.findall(value)}
    return "pii" in words and words.isdisjoint(_NEGATIONS)


def _affirms(value: object) -> bool:
    return bool(value) and str(value).strip().lower() not in _NEGATIONS
