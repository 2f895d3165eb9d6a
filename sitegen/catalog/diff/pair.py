"""One node's old and new states, and the changes that those two alone show."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import inf

from sitegen.catalog.diff.baseline import (
    PLACE,
    PLACE_SETTINGS,
    WITHHELD,
    ColumnState,
    NodeState,
    TestState,
    key_of,
)
from sitegen.catalog.diff.report import Change, Severity
from sitegen.catalog.diff.retyping import Types, known_types
from sitegen.phrases import phrase

TYPE_UNKNOWN = phrase("type_unknown")
_CLAUSES = {
    "filter": phrase("filter_changed"),
    "join": phrase("join_changed"),
    "group": phrase("group_changed"),
    "sort": phrase("sort_changed"),
}
_REBUILT = frozenset({"view", "table", "ephemeral", "materialized_view", "external"})


@dataclass(frozen=True)
class ColumnMoves:
    added: list[ColumnState]
    removed: list[ColumnState]
    renamed: list[tuple[ColumnState, ColumnState]]


@dataclass
class NodePair:
    node_id: str
    old: NodeState
    new: NodeState

    @cached_property
    def is_hidden(self) -> bool:
        return self.old.hidden or self.new.hidden

    @cached_property
    def old_columns(self) -> dict[str, ColumnState]:
        return {column.key: column for column in self.old.columns}

    @cached_property
    def new_columns(self) -> dict[str, ColumnState]:
        return {column.key: column for column in self.new.columns}

    @cached_property
    def kept_columns(self) -> list[tuple[ColumnState, ColumnState]]:
        return [
            (self.old_columns[key], new) for key, new in self.new_columns.items() if key in self.old_columns
        ]

    @property
    def recased(self) -> list[ColumnState]:
        return [new for old, new in self.kept_columns if "" != old.name != new.name != ""]

    @property
    def is_respelled(self) -> bool:
        """Whether SQL that is not fully traced differs only in layout, comments or the case of its words."""
        return "" != self.old.tokens == self.new.tokens and self.old.code != self.new.code

    @property
    def is_written_alike(self) -> bool:
        old, new = ((state.code, state.renders, state.settings) for state in (self.old, self.new))
        return old == new

    @property
    def traces_alike(self) -> bool:
        """Whether lineage shows that both states compute the same result."""
        same_rows = (
            self.old.is_traced and self.new.is_traced and self.old.fingerprints == self.new.fingerprints
        )
        old, new = ([(c.key, c.fingerprint) for c in state.columns] for state in (self.old, self.new))
        return same_rows and old == new

    def change(
        self,
        kind: str,
        severity: Severity,
        summary: str,
        column: ColumnState | None = None,
        shown: tuple[str, str] = ("", ""),
    ) -> Change:
        """Build a change. For a hidden node or a withheld column, the details are left out."""
        change = Change(kind=kind, severity=severity, node=self.node_id, name=self.new.name, summary=summary)
        if column and (self.is_hidden or not column.name):
            change.summary = phrase("withheld_column", change=summary)
        elif not self.is_hidden:
            change.column, (change.before, change.after) = column.name if column else "", shown
        return change

    def column_moves(self, moved_above: Container[str]) -> ColumnMoves:
        """Find added, removed and renamed columns.

        `moved_above` holds the keys that its parents gained or lost.
        """

        def missing(columns: dict[str, ColumnState], here: NodeState, there: NodeState) -> list[ColumnState]:
            others = {column.key for column in there.columns}
            absent = [column for key, column in columns.items() if key not in others]
            if there.all_columns:
                return absent
            # If both sides have a `*` of unknown columns, only report columns that cannot come from it.
            both_open = not here.all_columns and there.fingerprints.get("rows", 0) == here.fingerprints.get(
                "rows"
            )
            return [c for c in absent if both_open and (c.key in moved_above or _is_made_here(c))]

        added = missing(self.new_columns, self.new, self.old)
        removed, renamed = [], []
        for old in missing(self.old_columns, self.old, self.new):
            if twin := next((new for new in added if "" != old.fingerprint == new.fingerprint), None):
                renamed.append((old, twin))
                added.remove(twin)
            else:
                removed.append(old)
        return ColumnMoves(added, removed, renamed)

    def column_changes(
        self, compare_formulas: bool, bound: Mapping[str, Types], adapter_type: str
    ) -> Iterator[tuple[Change, ColumnState]]:
        """`bound` holds the binder's types, by column key."""
        for old, new in self.kept_columns:
            is_recomputed = compare_formulas and "" != old.fingerprint != new.fingerprint != ""
            types = known_types(old, new, is_recomputed, bound.get(new.key), adapter_type)
            formulas = (old.formula, new.formula) if is_recomputed else ("", "")
            if types and types.differ:
                summary = phrase("retyped_from", before=types.before, after=types.after)
                severity: Severity = "breaking" if types.is_other_kind else "values"
                yield (
                    self.change(
                        "column_retyped",
                        severity,
                        phrase("retyped") if self.is_hidden else summary,
                        new,
                        formulas,
                    ),
                    new,
                )
            elif is_recomputed:
                change = self.change("formula_changed", "values", phrase("formula_changed"), new, formulas)
                if "" != change.before == change.after:
                    change.notes.append(phrase("changed_out_of_sight"))
                if (types := types or bound.get(new.key)) is None:
                    change.notes.append(TYPE_UNKNOWN)
                elif types.differ and change.column:
                    change.notes.append(phrase("type_changes", before=types.before, after=types.after))
                yield change, new

    def respellings(self) -> Iterator[tuple[Change, ColumnState]]:
        """Yield the columns whose case changed, which matters where quoted names are case-sensitive."""
        for column in self.recased:
            yield self.change("column_recased", "unknown", phrase("recased"), column), column

    def row_changes(self) -> Iterator[Change]:
        old, new = self.old.fingerprints, self.new.fingerprints
        if not old or not new or old.get("rows") == new.get("rows"):
            return
        roles = [role for role in _CLAUSES if old.get(role) != new.get(role)]
        for role in roles:
            yield self.change(f"{role}_changed", "values", _CLAUSES[role])
        if not roles:
            yield self.change("rows_changed", "values", phrase("other_tables"))

    def setting_changes(self, same_target: bool) -> Iterator[Change]:
        old, new = self.old, self.new
        keys = sorted(
            key
            for key in old.settings | new.settings
            if old.settings.get(key) not in (new.settings.get(key), WITHHELD)
        )
        if old.materialized != new.materialized and not self.is_hidden:
            severity: Severity = "safe" if {old.materialized, new.materialized} <= _REBUILT else "values"
            summary = phrase("rematerialized", before=old.materialized, after=new.materialized)
            yield self.change("materialization_changed", severity, summary)
        moved = old.table != new.table or (same_target and PLACE in keys)
        may_have_moved = any(key in PLACE_SETTINGS for key in keys) or "" != old.place != new.place != ""
        if new.type == "source" and moved:
            yield self.change("source_moved", "values", phrase("source_moved"))
        elif old.table and moved:
            yield self.change("relation_moved", "safe", phrase("relation_moved"))
        elif old.table and not same_target and may_have_moved:
            yield self.change("schema_changed", "unknown", phrase("schema_changed"))
        if keys := [key for key in keys if key not in (PLACE, *PLACE_SETTINGS)]:
            summary = (
                phrase("hidden_settings_changed")
                if self.is_hidden
                else phrase("settings_changed", names=", ".join(keys))
            )
            yield self.change("config_changed", "values", summary)

    def losses(self, moves: ColumnMoves) -> Iterator[Change]:
        """Yield lost tests and descriptions, except those of removed columns."""
        if self.is_hidden:
            return
        if self.old.is_described and not self.new.is_described:
            yield self.change("description_lost", "safe", phrase("description_lost"))
        for old, new in [*self.kept_columns, *moves.renamed]:
            if old.is_described and not new.is_described:
                yield self.change("description_lost", "safe", phrase("description_lost"), new)
        yield from self._lost_tests(moves)
        if self.old.freshness and not self.new.freshness:
            yield self.change("freshness_lost", "safe", phrase("freshness_lost"))
        elif any(
            (new or inf) > (old or inf)
            for old, new in zip(self.old.freshness, self.new.freshness, strict=False)
        ):
            yield self.change("freshness_weakened", "safe", phrase("freshness_weakened"))

    def _lost_tests(self, moves: ColumnMoves) -> Iterator[Change]:
        removed = {column.key for column in moves.removed}
        new_keys = {old.key: new.key for old, new in moves.renamed}

        def identity(test: TestState) -> tuple[str, str]:
            return test.kind, new_keys.get(key_of(test.column), key_of(test.column))

        remaining = Counter((*identity(test), test.only_warns) for test in self.new.tests)
        unmatched = []
        for test in self.old.tests:
            if remaining[key := (*identity(test), test.only_warns)] > 0:
                remaining[key] -= 1
            elif key_of(test.column) not in removed:
                unmatched.append(test)
        for test in unmatched:
            is_regraded = remaining[key := (*identity(test), not test.only_warns)] > 0
            remaining[key] -= is_regraded
            if is_regraded and test.only_warns:
                continue
            kind = "test_weakened" if is_regraded else "test_lost"
            change = self.change(kind, "safe", phrase(kind, test=test.kind))
            change.column = test.column
            yield change


def _is_made_here(column: ColumnState) -> bool:
    return bool(column.formula) and column.name.lower() not in re.findall(r"\w+", column.formula.lower())
