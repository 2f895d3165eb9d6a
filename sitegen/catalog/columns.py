"""A node's columns: what the warehouse, the SQL and the project's YAML each say, joined by name."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from msgspec import structs

from sitegen.catalog.column_types import types_disagree
from sitegen.catalog.details import plain_meta
from sitegen.catalog.entries import ColumnEntry
from sitegen.catalog.privacy.row_values import RowValues
from sitegen.catalog.privacy.sql_guard import SqlGuard
from sitegen.lineage.edges import ColumnRef, IndirectEdge, NodeLineage, column_key
from sitegen.manifest import nodes as declared
from sitegen.manifest.facts import Facts

Edge = TypeVar("Edge", ColumnRef, IndirectEdge)
_UNTRACED = NodeLineage(status="untraced")


class ColumnsByName(dict[str, ColumnEntry]):
    """A node's columns, found by exact name or else ignoring case and quotes."""

    withheld = 0  # how many columns were left out

    def __init__(self, columns: Iterable[ColumnEntry] = ()) -> None:
        super().__init__((column.name, column) for column in columns)
        self._folded = {name.lower(): column for name, column in self.items()}

    def find(self, name: str) -> ColumnEntry | None:
        return self.get(name) or self._folded.get(name.strip('"`[]').lower())

    def add(self, name: str) -> ColumnEntry:
        self[name] = self._folded[name.lower()] = column = ColumnEntry(name=name)
        return column

    def infer(self, name: str) -> ColumnEntry:
        column = self.add(name)
        column.inferred = True
        return column


class ColumnMaker:
    def __init__(
        self,
        facts: Facts,
        public: declared.Manifest,
        lineage: Mapping[str, NodeLineage],
        order: list[str],
        guard: SqlGuard,
        personal: Mapping[ColumnRef, list[ColumnRef]],
    ) -> None:
        self._tables, self._lineage, self._guard = facts.known_tables, lineage, guard
        self._used = facts.used_columns or {}
        self._hidden = {node_id for node_id, node in public.nodes.items() if node.is_hidden}
        self._personal = personal
        self.row_values = RowValues(facts, lineage, order, self._personal, guard)
        self._profiled = bool(facts.profiles)
        self._withheld = guard.withheld_columns
        self._withheld_keys = guard.withheld_reads | {
            column_key(key, name) for key, names in self._withheld.items() for name in names
        }

    def columns(self, node: declared.Node) -> ColumnsByName:
        node_id = node.unique_id
        table, traced = self._tables.get(node_id), self._lineage.get(node_id, _UNTRACED)
        hides_comments = self._guard.hides_comments(node)
        columns = ColumnsByName(
            ColumnEntry(
                name=found.name,
                type=self._guard.column_type(node_id, found.type),
                description="" if hides_comments else found.comment or "",
            )
            for found in (table.columns if table else ())
        )
        for name, source in traced.columns.items():
            column = columns.find(name) or columns.add(name)
            column.kind, column.line = source.kind, source.line
            column.formula = self._guard.text(node_id, source.expression)
            column.inputs = self.edges(source.inputs)
        complete = table is not None or (traced.status == "traced" and traced.all_columns)
        for documented in node.columns.values():
            _add_declared(columns, documented, complete)
        for name in self._used.get(node_id, ()):
            if not columns.find(name):
                columns.infer(name)
        for column in columns.values():
            self._annotate(node_id, column)
        if withheld := self._withheld.get(node_id):
            shown = ColumnsByName(column for column in columns.values() if column.name not in withheld)
            shown.withheld = len(columns) - len(shown)
            return shown
        return columns

    def edges(self, edges: list[Edge]) -> list[Edge]:
        """Copy the edges, blanking the names of hidden and withheld columns, and masking private tables."""
        if not (self._hidden or self._withheld_keys or self._guard.masked_tables):
            return edges.copy()
        return list(dict.fromkeys(map(self._edge, edges)))

    def _edge(self, edge: Edge) -> Edge:
        if edge.node in self._hidden or column_key(edge.node, edge.column) in self._withheld_keys:
            edge = structs.replace(edge, column="")
        masked = self._guard.masked_tables.get(edge.node)
        return structs.replace(edge, node=masked) if masked else edge

    def _annotate(self, node_id: str, column: ColumnEntry) -> None:
        if self._personal and (origins := self._personal.get(column_key(node_id, column.name))):
            column.pii, column.pii_origins = True, self.edges(origins)
        if self._profiled:
            column.profile = self.row_values.profile(node_id, column.name)


def _add_declared(columns: ColumnsByName, documented: declared.DeclaredColumn, complete: bool) -> None:
    column = columns.find(documented.name)
    if column is None:
        is_nested_field = "." in documented.name and columns.find(documented.name.partition(".")[0])
        column = columns.add(documented.name)
        column.missing = complete and not is_nested_field
    column.tags, column.meta = documented.tags, plain_meta(documented.meta)
    column.constraints = list(map(_constraint, documented.constraints))
    if documented.data_type and column.type and types_disagree(documented.data_type, column.type):
        column.declared_type = documented.data_type
    column.type = column.type or documented.data_type or ""


def _constraint(constraint: Mapping[str, object]) -> str:
    return str(constraint.get("type", "")).replace("_", " ")
