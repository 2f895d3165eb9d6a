"""Linking column edges to their columns, so that each edge can be followed in both directions."""

from collections.abc import Container, Mapping

from msgspec import structs

from sitegen.catalog.columns import ColumnsByName, Edge
from sitegen.catalog.entries import ColumnEntry, Entry
from sitegen.lineage.edges import ColumnRef


def link_columns(
    entries: Mapping[str, Entry], columns: Mapping[str, ColumnsByName], listed: Container[str]
) -> None:
    """Fill in each column's `outputs` and `shapes`. Edges to hidden nodes and outside tables are skipped.

    A name that a node lacks is added to it, unless it is among those `listed` with all that is surely theirs.
    """

    def follow(edges: list[Edge]) -> list[ColumnEntry | None]:
        """Return the column that each edge points to, correcting the edge's spelling in place."""
        found: list[ColumnEntry | None] = []
        for number, edge in enumerate(edges):
            known = columns.get(edge.node)
            parent = known.get(edge.column) if known else None
            if parent is None and known is not None and edge.column and not entries[edge.node].metric:
                parent = known.find(edge.column)
                if parent is None and edge.node not in listed:
                    entries[edge.node].columns.append(parent := known.infer(edge.column))
                edges[number] = structs.replace(edge, column=parent.name) if parent else edge
            found.append(parent)
        return found

    for entry in entries.values():
        used = {ref for column in entry.columns for ref in column.inputs}
        used.update(ColumnRef(edge.node, edge.column) for edge in entry.indirect)
        for column in entry.columns:
            if column.inputs:
                own = ColumnRef(entry.id, column.name)
                for parent in filter(None, follow(column.inputs)):
                    parent.outputs.append(own)
        if entry.metric:
            used.update(entry.metric.inputs)
            for measure in filter(None, follow(entry.metric.inputs)):
                measure.outputs.append(ColumnRef(entry.id, ""))  # the metric as a whole
        for edge, shaping in zip(entry.indirect, follow(entry.indirect), strict=True):
            if shaping:
                shaping.shapes.append((entry.id, edge.role))
        for ref in entry.reads:
            # A name that is only read may be a guess, so it does not add an inferred column.
            if ref not in used and ref.node in columns and (read := columns[ref.node].find(ref.column)):
                read.shapes.append((entry.id, "read"))
