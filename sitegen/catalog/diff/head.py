"""The newer state. Unlike the base, its SQL is at hand and can be traced again under other assumptions."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.catalog.diff.baseline import Baseline, NodeState, StateMaker, key_of
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.lineage.project import trace_each
from sitegen.lineage.request import Input, Request, RequestBuilder
from sitegen.manifest.graph import Graph
from sitegen.manifest.reach import own_code
from sitegen.manifest.results import Facts, Table, TableColumn

_READS_VARS = re.compile(r"\bvar\s*\(|\b(config|model)\s*\.\s*\w")
_READS_SURROUNDINGS = re.compile(
    r"env_var|target\s*[.\[]|run_started_at|invocation_|modules\.|flags\.|graph\s*[.\[]|run_query|load_re"
    r"|adapter\.(?!dispatch|quote|type)"
)


class Former(NamedTuple):
    """What a node and its renamed columns were called in the base."""

    node: str
    columns: dict[str, str]


class Head:
    def __init__(self, maker: StateMaker) -> None:
        self.maker, self.facts, self.catalog, self.lineage = maker, maker.facts, maker.catalog, maker.lineage
        self.nodes = maker.facts.manifest.nodes
        self.graph = Graph(maker.facts.manifest)
        self._builder = RequestBuilder(maker.facts)

    def parents(self, node_id: str) -> list[str]:
        """With the nodes that its SQL names without `ref`."""
        traced = self.lineage.get(node_id)
        named = [table for table in traced.tables if table in self.nodes] if traced else []
        return list(dict.fromkeys([*self.graph.parents[node_id], *named]))

    def reads_vars(self, node_id: str) -> bool:
        return self._mentions(node_id, _READS_VARS)

    def reads_surroundings(self, node_id: str) -> bool:
        """Whether its SQL depends on the target, the clock, the environment or the warehouse."""
        return self._mentions(node_id, _READS_SURROUNDINGS)

    def calls_built_ins(self, node_id: str) -> bool:
        return self._mentions(node_id, re.compile(r"\bdbt\s*\.\s*\w"))

    def _mentions(self, node_id: str, pattern: re.Pattern[str]) -> bool:
        node = self.nodes[node_id]
        return any(map(pattern.search, [own_code(node), *self.maker.own_macros(node)]))

    def state_as_in_base(
        self, node_id: str, old: NodeState | None, former: Mapping[str, Former]
    ) -> NodeState:
        """With fingerprints that ignore its parents' new names, of the form of its SQL that the base has."""
        state = self.maker.state(node_id)
        one_form = old is not None and old.only_form and len(state.renders) == 2
        if not state.renders or not (one_form or any(parent in former for parent in self.parents(node_id))):
            return state
        request = self._builder.build(node_id, self.lineage)
        request.inputs = [_as_formerly(table, former.get(table.node)) for table in request.inputs]
        if old and one_form:
            matching = [index for index, render in enumerate(state.renders) if render in old.renders]
            is_incremental = matching[0] == 1 if matching else old.only_form == "incremental"
            if is_incremental != self.facts.compiled[node_id].incremental:
                request.sql = request.other_sql or request.sql
            request.other_sql = None
            state.renders, state.only_form = [state.renders[is_incremental]], old.only_form
        traced = _trace(request)
        fingerprints = {key_of(name): column.fingerprint for name, column in traced.columns.items()}
        state.fingerprints = traced.fingerprints
        for column in state.columns:
            column.fingerprint = fingerprints.get(column.key, "")
        return state

    def resolves(self, node_id: str) -> bool | None:
        """Whether its SQL fits its parents' columns, whatever its own relation holds. None if unknown."""
        if node_id not in self.facts.compiled or self.nodes[node_id].language != "sql":
            return None
        request = self._builder.build(node_id, self.lineage)
        if request.doubt or not all(table.complete for table in request.inputs):
            return None
        return _trace(replace(request, own_columns=None)).status == "traced"

    def probe(self, node_id: str, gone: Mapping[str, set[str]]) -> tuple[NodeLineage | None, list[ColumnRef]]:
        """Which of its parents' former columns the SQL still names. `gone` holds their keys.

        Told that a parent may have more columns than those listed, the tracer gives it each name that is
        left over, while `*` brings in none of them.
        """
        if node_id not in self.facts.compiled or self.nodes[node_id].language != "sql":
            return None, []
        request = self._builder.build(node_id, self.lineage)
        named: dict[ColumnRef, None] = {}
        telling = None
        for index, table in enumerate(request.inputs):
            if keys := gone.get(table.node):
                inputs = [_without(other, gone.get(other.node, set())) for other in request.inputs]
                inputs[index].complete = False
                traced = _trace(replace(request, inputs=inputs, own_columns=None))
                found = [ref for ref in traced.reads if ref.node == table.node and key_of(ref.column) in keys]
                named |= dict.fromkeys(found)
                telling = traced if found and telling is None else telling
        return telling, list(named)


def _trace(request: Request) -> NodeLineage:
    return trace_each([request])[0]


def _as_formerly(table: Input, former: Former | None) -> Input:
    return replace(table, former_node=former.node, former_columns=former.columns) if former else table


def _without(table: Input, keys: set[str]) -> Input:
    return replace(table, columns=[column for column in table.columns if key_of(column[0]) not in keys])


def with_what_the_base_knows(facts: Facts, base: Baseline) -> Facts:
    """Without a database, the base's columns stand in for those that no SQL here can tell."""
    tables = dict(facts.tables or {})
    for node_id, old in base.nodes.items():
        node, compiled = facts.manifest.nodes.get(node_id), facts.compiled.get(node_id)
        if (
            not node
            or node_id in tables
            or not old.is_built
            or not all(column.name for column in old.columns)
        ):
            continue
        is_opaque = node.language != "sql" or compiled is None
        is_unchanged = node.raw_code.strip() == old.source_sql.strip()
        if node.resource_type == "source" or (is_opaque and is_unchanged) or (compiled and compiled.guessed):
            columns = [TableColumn(column.name, column.type) for column in old.columns]
            tables[node_id] = Table(kind="table", columns=columns)
    return replace(facts, tables=tables)
