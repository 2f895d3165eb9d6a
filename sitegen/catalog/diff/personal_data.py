"""Marks of personal data that were removed, and personal data that reaches something new."""

from collections.abc import Iterator

from sitegen.catalog.diff.baseline import Baseline, ColumnState, NodeState, key_of
from sitegen.catalog.diff.pair import NodePair
from sitegen.catalog.diff.report import Change
from sitegen.catalog.entries import Catalog, ColumnEntry
from sitegen.lineage.edges import ColumnRef
from sitegen.phrases import phrase


class PersonalDataChanges:
    """Nodes must be given parents first. Each change is reported where it starts, and not again below."""

    def __init__(self, base: Baseline, catalog: Catalog) -> None:
        self._base, self._entries = base, catalog.entries
        self._reached: set[tuple[str, str]] = set()  # by node and column key

    def of(self, pair: NodePair, is_new: bool) -> Iterator[tuple[Change, ColumnState | None]]:
        if self._base.revision < 2 or pair.is_hidden:
            return
        if pair.new.type == "exposure":
            yield from self._of_exposure(pair, [] if is_new else pair.old.parents)
            return
        for key in set() if is_new else set(pair.old.pii_marked).difference(pair.new.pii):
            if column := pair.new_columns.get(key):
                yield (
                    pair.change("pii_unmarked", "unknown", phrase("pii_unmarked"), column),
                    column,
                )
        held = set() if is_new else self._held_before(pair)
        for shown in self._entries[pair.node_id].columns if pair.new.pii else ():
            key = key_of(shown.name)
            if not (shown.pii and (is_new or _was_without(pair.old, key))) or key not in pair.new_columns:
                continue
            if origins := [each for each in shown.pii_origins if each not in held and self._was_marked(each)]:
                self._reached.add((pair.node_id, key))
                if not self._only_passes_on(pair, shown, is_new):
                    column, summary = (
                        pair.new_columns[key],
                        phrase("pii_held", origins=self._names(origins)),
                    )
                    yield pair.change("pii_reached", "unknown", summary, column), column

    def _of_exposure(self, pair: NodePair, parents_before: list[str]) -> Iterator[tuple[Change, None]]:
        """What newly reaches a table that it already read is listed with that table's change."""

        def origins(parents: list[str]) -> dict[ColumnRef, None]:
            held = (self._entries[key].columns for key in parents if key in self._entries)
            return {origin: None for columns in held for each in columns for origin in each.pii_origins}

        known = origins(parents_before)
        is_repointed = any(key not in self._entries for key in parents_before)
        if (
            new := [
                each for each in origins(pair.new.parents) if each not in known and each.node in self._entries
            ]
        ) and not is_repointed:
            yield (
                pair.change("pii_reached", "unknown", phrase("pii_read", origins=self._names(new))),
                None,
            )

    def _was_marked(self, origin: ColumnRef) -> bool:
        """A mark on a column that was there already moves no data."""
        old, key = self._base.nodes.get(origin.node), key_of(origin.column)
        is_new = old is None or all(column.key != key for column in old.columns)
        return origin.node in self._entries and (is_new or bool(old and key in old.pii))

    def _only_passes_on(self, pair: NodePair, column: ColumnEntry, is_new: bool) -> bool:
        is_marked = key_of(column.name) in pair.new.pii_marked and not column.inputs
        inherits = any((ref.node, key_of(ref.column)) in self._reached for ref in column.inputs)
        return is_marked or (inherits and not is_new and pair.old.code == pair.new.code)

    def _names(self, origins: list[ColumnRef]) -> str:
        return ", ".join(f"{self._entries[each.node].name}.{each.column}".rstrip(".") for each in origins)

    def _held_before(self, pair: NodePair) -> set[ColumnRef]:
        """The origins of what the table held already. One more column of the same is no news."""
        columns = self._entries[pair.node_id].columns
        return {
            origin for each in columns if key_of(each.name) in pair.old.pii for origin in each.pii_origins
        }


def _was_without(old: NodeState, key: str) -> bool:
    """Whether the base is known not to have held personal data in the column."""
    has_column = any(column.key == key for column in old.columns)
    return key not in old.pii and not old.is_withheld and (old.is_traced if has_column else old.all_columns)
