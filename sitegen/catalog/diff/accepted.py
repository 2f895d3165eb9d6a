"""Judging changes to columns by what the binder accepted, and by what its acceptance leaves open."""

import re
from functools import cache

from sitegen.catalog.column_types import is_number
from sitegen.catalog.diff.baseline import key_of
from sitegen.catalog.diff.bindings import Bindings
from sitegen.catalog.diff.head import Head
from sitegen.catalog.diff.report import Change
from sitegen.lineage.edges import ColumnLineage, ColumnRef
from sitegen.manifest.binding import Binding
from sitegen.phrases import phrase

_ADDITIONS = ("column_added", "model_added", "snapshot_added")
_FITS_ANY_TYPE = re.compile(
    r"count\((distinct )?[\w.]+\)|[\w.]+ is (not )?null|try_cast\([\w.]+ as [\w(), ]+\)"
    r"|cast\([\w.]+ as (varchar|text|string)\)|[\w.]+::(varchar|text|string)",
    re.IGNORECASE,
)
_CONVERTS = re.compile(r"\b(cast|strptime) ?\(|::", re.IGNORECASE)
_TO_TEXT = re.compile(r"(?:cast ?\((\w+) as|(\w+) ?::) ?(?:varchar|text|string)\b", re.IGNORECASE)
_SURE_CAST = re.compile(
    r"cast ?\((null|\d+|current_\w+|now\(\)) as|\b(null|\d+|current_\w+|now\(\)) ?::"
    r"|(cast ?\('[^']*' as|'[^']*' ?::) ?(varchar|text|string)\b",
    re.IGNORECASE,
)


class Accepted:
    def __init__(self, head: Head, bindings: Bindings, moved_steps: set[str]) -> None:
        """`moved_steps` are new models whose SQL the base already ran as part of another's."""
        self._head, self._bindings, self._moved_steps = head, bindings, moved_steps
        self._columns_by_key, self._types = cache(self._index_columns), cache(self._index_types)

    def settle(self, change: Change) -> None:
        binding = self._bindings.after.get(change.node, Binding())
        if change.kind == "column_retyped" and self._bindings.has_binder:
            self._settle_retype(change)
        elif change.severity == "safe" and change.kind in (*_ADDITIONS, "column_removed", "column_renamed"):
            change.rests_on = "binder" if binding.is_accepted else "text"
            if change.kind in _ADDITIONS and change.node not in self._moved_steps:
                self._settle_addition(change, binding)

    def _settle_retype(self, change: Change) -> None:
        """It is breaking only if something is refused, which `Refusals` adds."""
        if self._head.nodes[change.node].config.enforces_contract:
            return
        change.severity, change.rests_on = "values", "binder"
        below = (self._bindings.after.get(each.id) for each in change.downstream.models)
        if any(binding and not binding.is_checked for binding in below):
            change.notes.append(phrase("unbound_below"))

    def _settle_addition(self, change: Change, binding: Binding) -> None:
        if self._bindings.has_binder and (doubt := self._binder_doubt(change, binding)):
            change.cannot_be_safe(doubt)
        elif self._names_an_unseen_column(change):
            change.cannot_be_safe(phrase("unseen_column"))
        elif not self._bindings.has_binder and any(each.inputs for each in self._computed(change).values()):
            change.notes.append(phrase("types_not_checked"))

    def _binder_doubt(self, change: Change, binding: Binding) -> str | None:
        """Return why new SQL that nothing refused may still fail."""
        traced = self._head.lineage.get(change.node)
        if traced is None:
            return None
        if not binding.is_accepted:
            return phrase("not_bound")
        formulas: list[tuple[str, list[ColumnRef], list[ColumnRef]]] = [
            (column.expression, column.inputs, [ColumnRef(change.node, name)])
            for name, column in self._computed(change).items()
        ]
        if change.kind != "column_added":
            formulas += [(each.expression, each.inputs, []) for each in traced.conditions]
        for formula, inputs, output in formulas:
            types = [self._type_of(ref) for ref in inputs]
            if not inputs and _CONVERTS.search(_SURE_CAST.sub("", formula)):
                return phrase("converts")  # the binder does not evaluate constants either
            if not inputs or _FITS_ANY_TYPE.fullmatch(formula):
                continue
            if "" in types:
                return phrase("input_type_unknown")
            if binding.unchecked_calls:
                return phrase("binds_on_trust")
            if _CONVERTS.search(_TO_TEXT.sub("", formula)) and not _are_of_one_kind(
                [*types, *map(self._type_of, output)]
            ):
                return phrase("converts")
        return None

    def _added(self, change: Change) -> dict[str, ColumnLineage]:
        """The one column that was added, or all those of a new node."""
        if change.column:
            return self._columns_by_key(change.node).get(key_of(change.column), {})
        traced = self._head.lineage.get(change.node)
        return traced.columns if traced else {}

    def _computed(self, change: Change) -> dict[str, ColumnLineage]:
        """The columns that an addition does not merely copy."""
        added = self._added(change).items()
        return {name: column for name, column in added if column.kind not in ("passthrough", "rename")}

    def _names_an_unseen_column(self, change: Change) -> bool:
        """Whether it takes a column from a table of unknown columns, with no sign that the table has it."""
        traced = self._head.lineage.get(change.node)
        if not (traced and traced.inferred_reads):
            return False
        added = list(self._added(change).values()) if change.column else []
        assumed = set(traced.inferred_reads).intersection(added[0].inputs if added else traced.reads)
        return any(key_of(ref.column) not in self._bindings.seen_columns.get(ref.node, ()) for ref in assumed)

    def _type_of(self, ref: ColumnRef) -> str:
        return self._types(ref.node).get(ref.column.lower(), "")

    def _index_types(self, node_id: str) -> dict[str, str]:
        columns = self._bindings.after.get(node_id, Binding()).columns
        return {name.lower(): kind for name, kind in reversed(columns)}

    def _index_columns(self, node_id: str) -> dict[str, dict[str, ColumnLineage]]:
        found: dict[str, dict[str, ColumnLineage]] = {}
        traced = self._head.lineage.get(node_id)
        for name, column in traced.columns.items() if traced else ():
            found.setdefault(key_of(name), {})[name] = column
        return found


def _are_of_one_kind(types: list[str]) -> bool:
    return all(map(is_number, types)) or all(each.startswith(("DATE", "TIMESTAMP")) for each in types)
