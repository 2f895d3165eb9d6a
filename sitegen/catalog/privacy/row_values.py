"""Which columns' values may be shown in samples and profiles."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

from sitegen.catalog.privacy.sql_guard import SqlGuard
from sitegen.catalog.privacy.unread_marks import columns_in_doubt
from sitegen.lineage.edges import ColumnRef, NodeLineage, column_key
from sitegen.manifest.facts import Facts
from sitegen.manifest.functions import functions_reached, signatures_of
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import ColumnProfile, Sample


class RowValues:
    """Filters samples and profiles.

    A column is shown only if all its inputs are known, public and not PII.
    """

    def __init__(
        self,
        facts: Facts,
        lineage: Mapping[str, NodeLineage],
        order: list[str],
        personal: Mapping[ColumnRef, list[ColumnRef]],
        guard: SqlGuard,
    ) -> None:
        self._facts, self._lineage, self._guard = facts, lineage, guard
        self._order, self._marked = order, personal

    def may_show(self, node_id: str, column: str) -> bool:
        return column_key(node_id, column) in self._clear

    @cached_property
    def _clear(self) -> set[ColumnRef]:
        clear: set[ColumnRef] = set()
        personal = self._with_their_origins(self._marked, self._order)
        for node_id in self._order:
            clear |= self._clear_columns(node_id, clear) - personal
        return clear

    def profile(self, node_id: str, column: str) -> ColumnProfile | None:
        profile = self._facts.profiles.get(node_id, {}).get(column)
        return profile if profile and self.may_show(node_id, column) else None

    def sample(self, test_id: str) -> Sample | None:
        sample = self._facts.samples.get(test_id)
        if sample is None:
            return None
        names = [name.lower() for name in sample.columns]
        kept = [
            n
            for n, name in enumerate(names)
            if ColumnRef(test_id, name) in self._clear and names.count(name) == 1
        ]
        rows = [[row[n] for n in kept] for row in sample.rows]
        return Sample([sample.columns[n] for n in kept], rows if kept else [])

    def _with_their_origins(
        self, personal: Mapping[ColumnRef, list[ColumnRef]], order: list[str]
    ) -> set[ColumnRef]:
        """Add the upstream columns of those marked as PII, since they hold the same values."""
        found = {
            column_key(origin.node, origin.column) for origins in personal.values() for origin in origins
        }
        for node_id in reversed(order):
            traced = self._lineage.get(node_id)
            for name, column in traced.columns.items() if traced else ():
                if column_key(node_id, name) in found:
                    found.update(column_key(ref.node, ref.column) for ref in column.inputs)
        found.update(personal)
        found |= columns_in_doubt(self._facts, found)
        return found | self._in_aliased_nodes(found)

    def _in_aliased_nodes(self, columns: set[ColumnRef]) -> set[ColumnRef]:
        """Return the same columns in other nodes for the same table, such as a seed declared as a source."""
        nodes = self._facts.manifest.nodes
        places = {
            key: ((node.database or "").lower(), node.schema.lower(), node.alias.lower())
            for key, node in nodes.items()
            if node.has_relation
        }
        sharing = defaultdict(list)
        for key, place in places.items():
            sharing[place].append(key)
        return {
            ColumnRef(twin, ref.column)
            for ref in columns
            if ref.node in places
            for twin in sharing[places[ref.node]]
        }

    def _is_shown_whole(self, function: Node) -> bool:
        """Whether the site shows all that the function computes with. Overloads are shown only as written."""
        key = function.unique_id
        is_compiled = function.language == "sql" and key in self._facts.compiled
        is_withheld = function.is_hidden or self._guard.hides_sql(key) or self._guard.hides_values(key)
        has_jinja = any("{" in each.source for each in signatures_of(function))
        return is_compiled and not (is_withheld or has_jinja)

    def _clear_columns(self, node_id: str, above: set[ColumnRef]) -> set[ColumnRef]:
        node = self._facts.manifest.nodes[node_id]
        traced = self._lineage.get(node_id)
        table = (self._facts.tables or {}).get(node_id)
        if node.is_hidden:
            verdicts = {}
        elif node.resource_type in ("source", "seed"):
            verdicts = {column.name: True for column in table.columns} if table else {}
        elif traced and traced.status == "traced":
            functions = functions_reached(node, self._facts.manifest.nodes)
            masked = self._guard.hides_sql(node_id) or not all(map(self._is_shown_whole, functions))
            verdicts = {
                name: all(column_key(ref.node, ref.column) in above for ref in column.inputs)
                and (column.kind in ("passthrough", "rename") or not masked)
                for name, column in traced.columns.items()
            }
        else:
            verdicts = {}
        refused = {column_key(node_id, name) for name, clear in verdicts.items() if not clear}
        refused.update(column_key(node_id, name) for name in self._guard.withheld_columns.get(node_id, ()))
        return {column_key(node_id, name) for name in verdicts} - refused
