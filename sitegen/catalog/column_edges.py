"""Joins each column edge to the column that it names, so that every edge can be followed both ways."""

from collections.abc import Mapping

from msgspec import structs

from sitegen.catalog.columns import ColumnsByName, Edge
from sitegen.catalog.entries import Column, Entry
from sitegen.lineage.edges import ColumnRef


def link_columns(entries: Mapping[str, Entry], columns: Mapping[str, ColumnsByName]) -> None:
    """`columns` lacks hidden nodes and tables outside the project, whose edges are left as they are."""

    def parent_of(edge: Edge) -> Column | None:
        if edge.node not in columns or not edge.column:
            return None
        column = columns[edge.node].find(edge.column)
        if column is None:
            column = columns[edge.node].add(edge.column)
            column.inferred = True
            entries[edge.node].columns.append(column)
        return column

    def followed(edges: list[Edge]) -> tuple[list[Edge], list[Column | None]]:
        """The edges as their parents spell them, and the columns that they lead to."""
        parents = list(map(parent_of, edges))
        return list(map(_respelled, edges, parents)), parents

    for entry in entries.values():
        only_read = dict.fromkeys(entry.reads)
        for column in entry.columns:
            if column.inherited_from:
                [column.inherited_from], _ = followed([column.inherited_from])
            for ref in column.inputs:
                only_read.pop(ref, None)
            column.inputs, parents = followed(column.inputs)
            for parent in filter(None, parents):
                parent.outputs.append(ColumnRef(entry.id, column.name))
        for edge in entry.indirect:
            only_read.pop(ColumnRef(edge.node, edge.column), None)
        entry.indirect, parents = followed(entry.indirect)
        for edge, shaping in zip(entry.indirect, parents, strict=True):
            if shaping:
                shaping.shapes.append((entry.id, edge.role))
        for ref in only_read:
            # A name that no value comes from may have been guessed at, and adds no column.
            if ref.node in columns and (read := columns[ref.node].find(ref.column)):
                read.shapes.append((entry.id, "read"))


def _respelled(edge: Edge, parent: Column | None) -> Edge:
    return structs.replace(edge, column=parent.name) if parent and parent.name != edge.column else edge
