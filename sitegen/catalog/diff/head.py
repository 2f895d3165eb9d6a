"""The newer state. Unlike the base, its SQL is available and can be traced again under other assumptions."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from sitegen.catalog.diff.baseline import REVISION, ColumnState, NodeState, key_of
from sitegen.catalog.diff.jinja_source import contains_word
from sitegen.catalog.diff.moved_steps import with_steps_inlined
from sitegen.catalog.diff.pair import NodePair
from sitegen.catalog.diff.states import StateMaker
from sitegen.catalog.metrics.definitions import SEMANTIC_TYPES
from sitegen.catalog.metrics.layer import SemanticLayer
from sitegen.lineage.dialects import rules_for
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.lineage.project import trace_each
from sitegen.lineage.request import Input, Request, RequestBuilder
from sitegen.lineage.run_clock import without_stand_ins
from sitegen.manifest.graph import Graph
from sitegen.manifest.lookup import NodeIndex
from sitegen.manifest.nodes import Node

_TAKES_IN_ORDER = re.compile(
    r"\b(limit|distinct\s+on)\b|\bover\s*\((?![^)]*order\s+by)"
    r"|\b(first|last|list|array_agg|string_agg|listagg|group_concat|any_value|arbitrary)\s*\(",
    re.IGNORECASE,
)


class FormerNames(NamedTuple):
    """What a node and its renamed columns were called in the base."""

    node: str
    columns: dict[str, str]


class Head:
    def __init__(self, maker: StateMaker, base_revision: int = REVISION) -> None:
        self._has_old_fingerprints = base_revision < 2
        self.maker, self.facts, self.catalog, self.lineage = maker, maker.facts, maker.catalog, maker.lineage
        self.nodes, self.source = maker.facts.manifest.nodes, maker.source
        self._index = NodeIndex(maker.facts.manifest.project_name, self.nodes.values())
        self.graph = Graph(maker.facts.manifest)
        self._builder = RequestBuilder(maker.facts)

    def parents(self, node_id: str) -> list[str]:
        """Return the node's parents, including those that its SQL names without `ref`."""
        traced = self.lineage.get(node_id)
        named = [table for table in traced.tables if table in self.nodes] if traced else []
        return list(dict.fromkeys([*self.graph.parents[node_id], *named]))

    def unlinked(self, node_id: str) -> list[str]:
        """Return the names in the node's `ref`, `source` and `metric` calls that do not resolve."""
        if self.maker.origin != "offline":  # any other compile would have stopped at them
            return []
        node, package = self.nodes[node_id], self.nodes[node_id].package_name
        refs = [ref.name for ref in node.refs if not self._index.ref(ref, package)]
        if node.resource_type in ("exposure", *SEMANTIC_TYPES):
            refs += self._unknown_metrics(node)
        return refs + [
            f"{name}.{table}"
            for name, table, *_ in node.sources
            if not self._index.source(name, table, package)
        ]

    def _unknown_metrics(self, node: Node) -> list[str]:
        """Return the metrics and measures that the node names, and the project lacks."""
        if definition := self._layer.definitions.get(node.unique_id):
            return [each.name for each in definition.inputs if not (each.measure or each.metric)]
        named = [
            *(names[-1] for names in node.details.metrics),
            *node.details.query_params.get("metrics", ()),
        ]
        return [name for name in named if name not in self._layer.metrics]

    @cached_property
    def _layer(self) -> SemanticLayer:
        return SemanticLayer(self.facts.manifest)

    def fails_to_compile(self, node_id: str) -> bool:
        """Whether the node fails to compile for a reason other than having no warehouse."""
        if self.maker.origin != "offline" or node_id not in self.facts.not_compiled:
            return False
        if (fault := self.nodes[node_id].fault) and not fault.compiles:
            return False  # it is reported as a fault
        inlined = (parent for parent in self.graph.parents[node_id] if self.nodes[parent].is_ephemeral)
        is_own = not any(parent in self.facts.not_compiled for parent in inlined)
        return is_own and not self.source.reads_external_state(self.nodes[node_id])

    def may_lack_columns(self, node_id: str) -> bool:
        """Whether a parent's columns come from the base, and so may be out of date."""
        return not self._as_of_base.isdisjoint(self.parents(node_id))

    @cached_property
    def _as_of_base(self) -> set[str]:
        """The nodes whose columns came from the base, and those that pass all such columns on."""
        if self.maker.origin != "offline":
            return set()
        found = {key for key in self.facts.tables or () if self.nodes[key].resource_type != "seed"}
        for node_id in self.catalog.entries:
            parents = found.intersection(self.parents(node_id))
            if any(self.column_keys(parent) <= self.column_keys(node_id) for parent in parents):
                found.add(node_id)
        return found

    def may_depend_on_order_of(self, node_id: str) -> bool:
        """Whether a model below takes some rows, or strings them together, perhaps in the order they come."""
        below = (key for key in self.graph.descendants([node_id]) if key in self.lineage)
        return any(_TAKES_IN_ORDER.search(each.sql) for each in map(self.facts.compiled.get, below) if each)

    def column_keys(self, node_id: str) -> set[str]:
        traced, table = self.lineage.get(node_id), (self.facts.tables or {}).get(node_id)
        names = [
            *(traced.columns if traced else ()),
            *(column.name for column in (table.columns if table else ())),
        ]
        return set(map(key_of, names))

    def state_as_in_base(
        self, node_id: str, old: NodeState | None, former: Mapping[str, FormerNames], steps: list[str]
    ) -> NodeState:
        """Return the node's state with fingerprints that can be compared with the base's.

        They use its parents' former names, see through the new models in `steps`, and cover only the
        incremental form that the base has.
        """
        state = self.maker.state(node_id)
        one_form = old is not None and old.only_form and len(state.renders) == 2
        is_renamed = any(parent in former for key in (node_id, *steps) for parent in self.parents(key))
        is_older = self._has_old_fingerprints and (
            old is None or not NodePair(node_id, old, state).traces_alike
        )
        if not state.renders or not (one_form or is_renamed or steps or is_older):
            return state
        state, request = replace(state), with_steps_inlined(self.maker, self._builder, node_id, steps)
        request.inputs = [_as_formerly(table, former.get(table.node)) for table in request.inputs]
        request.has_old_fingerprints = self._has_old_fingerprints
        if old and one_form:
            matching = [index for index, render in enumerate(state.renders) if render in old.renders]
            is_incremental = matching[0] == 1 if matching else old.only_form == "incremental"
            if is_incremental != self.facts.compiled[node_id].incremental:
                request.sql = request.other_sql or request.sql
            request.other_sql = None
            state.renders, state.only_form = [state.renders[is_incremental]], old.only_form
        traced = without_stand_ins(_trace(request), self._builder.stand_ins(node_id))
        return self._with_trace(state, traced, [node_id, *steps])

    def _with_trace(self, state: NodeState, traced: NodeLineage, node_ids: list[str]) -> NodeState:
        """Formulas reach into the other nodes only if all of their SQL is published."""
        is_shown = len(node_ids) > 1 and not any(
            self.nodes[key].is_hidden or self.maker.guard.hides_sql(key) for key in node_ids
        )
        found = {key_of(name): column for name, column in traced.columns.items()}
        columns = [
            replace(each, fingerprint=new.fingerprint, formula=new.expression if is_shown else each.formula)
            if (new := found.get(each.key))
            else replace(each, fingerprint="")
            for each in state.columns
        ]
        status = state.status if traced.status == "traced" else traced.status
        return replace(state, fingerprints=traced.fingerprints, columns=columns, status=status)

    def read_but_left_out(self, node_id: str) -> list[str]:
        """Return the unknown columns that the node's children read and that it cannot give, as after
        `* exclude (name)`.
        """
        if node_id not in self.facts.compiled or self.nodes[node_id].language != "sql":
            return []
        children = filter(None, map(self.lineage.get, self.graph.children[node_id]))
        request, rules = self._builder.build(node_id, self.lineage), rules_for(self.catalog.adapter)
        names = {ref.column for each in children for ref in each.inferred_reads if ref.node == node_id}

        def lacks(name: str) -> bool:
            sql = f"select {rules.spell(name)} from (\n{request.sql}\n) as whole"
            return _trace(replace(request, sql=sql, other_sql=None, own_columns=None)).misfit is not None

        suspects = (name for name in sorted(names) if contains_word(request.sql, name))
        return [] if self.lineage[node_id].misfit else list(filter(lacks, suspects))

    def as_state(self, node_id: str, column: str) -> ColumnState:
        """Return the state of a column that the base did not list."""
        is_public = contains_word(self.nodes[node_id].raw_code, column)
        return ColumnState(column if is_public else "", key_of(column), "", "", "", "", False)

    def probe(self, node_id: str, gone: Mapping[str, set[str]]) -> tuple[NodeLineage | None, list[ColumnRef]]:
        """Find which removed parent columns the SQL still names. `gone` holds their keys, by parent.

        Each parent in turn is marked as having unknown columns. The tracer then assigns it every unresolved
        name, while `*` adds none of them.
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
                if (now := self.lineage.get(node_id)) and now.status == "traced":  # as with `union by name`
                    found = [
                        ref
                        for ref in found
                        if contains_word(f"{request.sql} {request.other_sql or ''}", ref.column)
                    ]
                named |= dict.fromkeys(found)
                telling = traced if found and telling is None else telling
        return telling, list(named)


def _trace(request: Request) -> NodeLineage:
    return trace_each([request])[0]


def _as_formerly(table: Input, former: FormerNames | None) -> Input:
    return replace(table, former_node=former.node, former_columns=former.columns) if former else table


def _without(table: Input, keys: set[str]) -> Input:
    return replace(table, columns=[column for column in table.columns if key_of(column[0]) not in keys])
