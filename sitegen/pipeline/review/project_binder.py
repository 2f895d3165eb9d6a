"""Binding the nodes of one side of a comparison, each against what its parents were found to give."""

import re
from collections.abc import Mapping
from graphlib import TopologicalSorter

from sitegen.catalog.diff.retyping import cast_type, has_fixed_type
from sitegen.catalog.metrics.layer import Field, SemanticLayer
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.request import external_location
from sitegen.manifest.binding import Binder, Binding, Columns, EmptyTable
from sitegen.manifest.facts import Facts
from sitegen.manifest.nodes import RELATIONS, Node
from sitegen.manifest.results import Table
from sitegen.phrases import phrase
from sitegen.pipeline.review.seed_types import SeedTypes
from sitegen.warehouse.relation import CTE_PREFIX

_UNTRACED = NodeLineage(status="untraced")
# Any other materialization may take something that is no query.
_TAKE_A_QUERY = ("view", "table", "incremental", "ephemeral", "snapshot", "external", "test", "function")
_AGGREGATES = {"sum": "sum", "average": "avg"}
_WHOLE_NAME = re.compile(r'"(.+)"', re.DOTALL)


class ProjectBinder:
    """`seen` holds relations as a warehouse last showed them, for their types alone."""

    def __init__(
        self,
        facts: Facts,
        lineage: Mapping[str, NodeLineage],
        binder: Binder,
        seeds: SeedTypes | None,
        seen: Mapping[str, Table],
    ) -> None:
        self._facts, self._lineage, self._nodes = facts, lineage, facts.manifest.nodes
        self._binder, self._seeds, self._seen = binder, seeds, seen
        self._tables = facts.known_tables
        self._layer = SemanticLayer(facts.manifest)
        self._functions = [node.alias or node.name for node in facts.manifest.of_type("function")]
        self.bound: dict[str, Binding] = {}

    def bind(self, node_id: str) -> Binding:
        waits: dict[str, list[str]] = {}
        waiting = [node_id]
        while waiting:
            if (key := waiting.pop()) not in waits and key not in self.bound:
                waits[key] = self._parents(key)
                waiting += waits[key]
        for key in TopologicalSorter(waits).static_order():
            if key not in self.bound:
                self.bound[key] = self._bind(self._nodes[key])
        return self.bound[node_id]

    def _parents(self, node_id: str) -> list[str]:
        parents = filter(None, map(self._nodes.get, self._nodes[node_id].depends_on.nodes))
        return [parent.unique_id for parent in parents if parent.resource_type in RELATIONS]

    def _bind(self, node: Node) -> Binding:
        if node.resource_type == "seed" and self._seeds:
            columns = self._seeds.of(node)
            refusal = "" if columns else phrase("invalid_csv")
            return Binding(self._spelled(columns), bool(columns), is_checked=True, refusal=refusal)
        unbound, forms = self._without_binding(node), self._forms(node)
        if not forms:
            return unbound
        if abridged := self._abridged(node):
            forms, tables = abridged
        else:
            tables = self._inputs(node)
        own = [_table(node, unbound)] if node.materialized == "incremental" else []
        found = self._binder.bind(forms[0], (*tables, *own))
        if not found.is_accepted:
            return self._refused(node, unbound, found)
        found = self._as_built(node, found, tables)
        for sql in forms[1:]:
            other = self._binder.bind(sql, (*tables, _table(node, found)))
            if not other.is_accepted:
                return self._refused(node, found, other)
        return found._replace(refusal=self._contract_fault(node, found))

    def _refused(self, node: Node, shape: Binding, outcome: Binding) -> Binding:
        is_certain = outcome.is_checked and node.materialized in (*_TAKE_A_QUERY, "")
        return shape._replace(
            is_checked=is_certain, refusal=outcome.refusal if is_certain else "", doubt=outcome.doubt
        )

    def _forms(self, node: Node) -> list[str]:
        """The node's SQL, with an incremental model's full form first."""
        if node.resource_type == "semantic_model" and (table := self._layer.table_of(node)):
            fields = ", ".join(map(_as_sql, self._layer.fields[node.unique_id].values()))
            return [f"select {fields} from {table.relation_name}"] if fields and table.has_relation else []
        compiled = self._facts.compiled.get(node.unique_id)
        if compiled is None or compiled.is_doubtful or node.language != "sql" or node.fault:
            return []
        forms = [self._with_bare_calls(sql) for sql in (compiled.sql, compiled.other_sql or "") if sql]
        if node.resource_type == "function":
            arguments = "".join(f", null as {each['name']}" for each in node.details.get("arguments") or ())
            return [f"select (\n{sql}\n) from (select null as sitegen_row{arguments})" for sql in forms]
        return forms[::-1] if compiled.incremental else forms

    def _abridged(self, node: Node) -> tuple[list[str], tuple[EmptyTable, ...]] | None:
        """A deep ephemeral model's own SQL, with tables for those that it inlines, if they were accepted."""
        compiled = self._facts.compiled.get(node.unique_id)
        inlined = [key for key in self._parents(node.unique_id) if self._nodes[key].is_ephemeral]
        if not (compiled and compiled.own_sql and all(self.bound[key].is_accepted for key in inlined)):
            return None
        return [self._with_bare_calls(compiled.own_sql)], self._inputs(node, through_ephemerals=False)

    def _with_bare_calls(self, sql: str) -> str:
        """The binder can stand in for one of the project's functions only under its bare name."""
        for name in self._functions:
            sql = (
                re.sub(rf"""(?:(?:"[^"]+"|\w+)\.)+(?="?{re.escape(name)}"?\()""", "", sql)
                if name in sql
                else sql
            )
        return sql

    def _inputs(self, node: Node, through_ephemerals: bool = True) -> tuple[EmptyTable, ...]:
        """The relations that its SQL reads, in the ephemeral models that it inlines too."""
        found: dict[str, EmptyTable] = {}
        readers, seen = [node.unique_id], {node.unique_id}
        for reader in readers:
            traced = self._lineage.get(reader, _UNTRACED)
            for key in [*self._parents(reader), *filter(self._nodes.__contains__, traced.tables)]:
                parent = self._nodes[key]
                if parent.is_ephemeral and through_ephemerals:
                    readers += [] if key in seen else [key]
                    seen.add(key)
                elif parent is not node:
                    table = found.get(key) or _table(
                        parent, self.bound.get(key) or self._without_binding(parent)
                    )
                    named = [ref.column for ref in traced.inferred_reads if ref.node == key]
                    found[key] = table._replace(columns=_with_names(table.columns, named))
        return tuple(found.values())

    def _without_binding(self, node: Node) -> Binding:
        """The columns that a warehouse, the YAML or the text gives."""
        key, traced = node.unique_id, self._lineage.get(node.unique_id, _UNTRACED)
        table, is_source = self._tables.get(key), node.resource_type == "source"
        types = {name: cast_type(column.expression, "duckdb") for name, column in traced.columns.items()}
        if is_source:
            types = {
                _unquoted(name): each.data_type or ""
                for name, each in node.columns.items()
                if "." not in name
            }
        seen = table or (self._seen.get(key) if is_source else None)
        if seen and not traced.all_columns:
            declared = {name.lower(): kind for name, kind in types.items()}
            listed = tuple(
                (each.name, each.type or declared.get(each.name.lower(), "")) for each in seen.columns
            )
            return Binding(self._spelled(listed), is_complete=table is not None and not is_source)
        return Binding(self._spelled(tuple(types.items())), traced.all_columns)

    def _as_built(self, node: Node, found: Binding, tables: tuple[EmptyTable, ...]) -> Binding:
        """Forget each type that DuckDB only guessed from an untyped input, and add a snapshot's columns."""
        traced = self._lineage.get(node.unique_id, _UNTRACED)
        by_name = {name.lower(): column for name, column in traced.columns.items()}
        typed = {
            (parent, name.lower())
            for parent in self._parents(node.unique_id)
            for name, kind in self.bound[parent].columns
            if kind
        }
        are_all_typed = all(table.is_complete and all(dict(table.columns).values()) for table in tables)

        def is_sure(name: str, kind: str) -> bool:
            if (column := by_name.get(name.lower())) is None or traced.status == "untraced":
                return are_all_typed
            has_typed_inputs = all((ref.node, ref.column.lower()) in typed for ref in column.inputs)
            is_exact = column.kind in ("passthrough", "rename") or not found.unchecked_calls
            return (has_typed_inputs and is_exact) or has_fixed_type(column.expression, kind)

        columns = tuple((name, kind if is_sure(name, kind) else "") for name, kind in found.columns)
        if node.resource_type == "snapshot" or not traced.all_columns:
            columns = _with_names(columns, list(traced.columns))
        # A source may have gained columns since they were listed, and a `*` would pass those on.
        names = {name for name, _ in columns}
        may_grow = any(
            not table.is_complete and names.issuperset(dict(table.columns) or [""]) for table in tables
        )
        return found._replace(columns=columns, is_complete=traced.all_columns and not may_grow)

    def _contract_fault(self, node: Node, found: Binding) -> str:
        if not (node.resource_type == "model" and node.config.enforces_contract):
            return ""
        given = {name.lower(): kind for name, kind in found.columns}
        for column in node.columns.values():
            name, promised = _unquoted(column.name), self._binder.type_name(column.data_type or "")
            kind = given.pop(name.lower(), None)
            if not column.data_type:
                return phrase("contract_untyped", name=name)
            if kind is None and found.is_complete:
                return phrase("contract_has_more", name=name)
            if kind and promised and kind != promised:
                return phrase("contract_type", name=name, promised=promised, given=kind)
        extra = next(iter(given), None) if found.is_complete else None
        return phrase("contract_has_fewer", name=extra) if extra else ""

    def _spelled(self, columns: Columns) -> Columns:
        return tuple((name, self._binder.type_name(kind)) for name, kind in columns)


def _table(node: Node, binding: Binding) -> EmptyTable:
    place = (node.database or "", node.schema, _unquoted(node.alias or node.name))
    if node.is_ephemeral:
        place = ("", "main", CTE_PREFIX + place[2])
    return EmptyTable(place, binding.columns, binding.is_complete, external_location(node) or "")


def _with_names(columns: Columns, names: list[str]) -> Columns:
    known = {name.lower() for name, _ in columns}
    return (*columns, *{name.lower(): (name, "") for name in names if name.lower() not in known}.values())


def _unquoted(name: str) -> str:
    return quoted[1] if (quoted := _WHOLE_NAME.fullmatch(name)) else name


def _as_sql(field: Field) -> str:
    """As a window, so that measures and dimensions can stand in one query."""
    expression = f"({field.expression or field.name}\n)"
    return f"{_AGGREGATES[field.type]}{expression} over ()" if field.type in _AGGREGATES else expression
