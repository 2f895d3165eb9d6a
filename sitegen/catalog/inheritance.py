"""Descriptions that a column inherits from the columns that it copies."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec import Struct

from sitegen.lineage.edges import ColumnRef, NodeLineage, column_key
from sitegen.manifest.nodes import Manifest

_COPIES = ("passthrough", "rename")


class Inherited(Struct, frozen=True, gc=False):
    description: str
    origin: ColumnRef  # the column where it was written


def copied_from(node_id: str, lineage: Mapping[str, NodeLineage]) -> set[str]:
    """The node, and every node from which it could inherit a description."""
    found, waiting = {node_id}, [node_id]
    while waiting:
        if traced := lineage.get(waiting.pop()):
            copies = (column for column in traced.columns.values() if column.kind in _COPIES)
            new = {source.node for column in copies for source in column.inputs} - found
            found |= new
            waiting += new
    return found


def inherited_descriptions(
    manifest: Manifest, lineage: Mapping[str, NodeLineage]
) -> dict[ColumnRef, Inherited]:
    """Find descriptions for undocumented columns that only copy inputs which all have the same one."""
    written = {
        column_key(node_id, column.name): Inherited(column.description, ColumnRef(node_id, column.name))
        for node_id, node in manifest.nodes.items()
        if node.columns and not node.is_hidden
        for column in node.columns.values()
        if column.description.strip()
    }
    sources = {
        key: [column_key(source.node, source.column) for source in column.inputs]
        for node_id, traced in lineage.items()
        for name, column in traced.columns.items()
        if column.kind in _COPIES and (key := column_key(node_id, name)) not in written
    }
    heirs: dict[ColumnRef, list[ColumnRef]] = defaultdict(list)
    for key, inputs in sources.items():
        for source in inputs:
            heirs[source].append(key)
    known = dict(written)
    unheard = {key: len(inputs) for key, inputs in sources.items()}
    described = list(written)
    for source in described:
        for heir in heirs.get(source, ()):
            unheard[heir] -= 1
            if not unheard[heir] and len({known[key].description.strip() for key in sources[heir]}) == 1:
                known[heir] = known[sources[heir][0]]
                described.append(heir)
    return {key: found for key, found in known.items() if key not in written}
