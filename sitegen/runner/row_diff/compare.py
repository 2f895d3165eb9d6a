"""Matching the columns of two relations, and then their rows."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sitegen.manifest.row_diff import ColumnDiff, RowDiff, RowSample
from sitegen.runner.inspection import value_text
from sitegen.runner.row_diff.queries import Queries
from sitegen.runner.row_diff.values import Values, kind_of, values_of
from sitegen.warehouse.column import Column
from sitegen.warehouse.dialect import Config
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session

# In columns. PostgreSQL takes 1,664 figures in a query, and DuckDB plans one in the square of their number.
_PROFILED_AT_ONCE, _SHOWN_IN_A_SAMPLE = 200, 500
_SAMPLED = 3  # of each: changed, added and removed rows
_LARGEST_SUMMED = "1e290"  # leaves out NaN and the infinities, and lets no sum overflow


class Rows(NamedTuple):
    relation: Relation
    config: Config


@dataclass(frozen=True, kw_only=True)
class Matching:
    """What the project knows of the two relations. Names are in lower case, and as the new one has them."""

    keys: Sequence[Sequence[str]] = ()  # best first
    former_names: Mapping[str, str] = field(default_factory=dict)
    moved: Collection[str] = ()  # known to be added, removed or renamed; "" stands for any
    left_out: Collection[str] = ()


class _Profile(NamedTuple):
    nulls: int
    total: float | None
    largest: float


def compare_rows(
    session: Session, old: Rows, new: Rows, matching: Matching, with_samples: bool = False
) -> RowDiff:
    """Raises a DatabaseError where the warehouse cannot read or compare them."""
    return _Comparison(session, old, new, matching).diff(with_samples)


def has_rows(session: Session, rows: Rows) -> bool:
    return bool(session.rows(f"select 1 as found from {_source(session, rows)} limit 1"))


def count_rows(session: Session, rows: Rows) -> int:
    return int(session.rows(f"select count(*) from {_source(session, rows)}")[0][0])


class _Comparison:
    def __init__(self, session: Session, old: Rows, new: Rows, matching: Matching) -> None:
        self._session, self._warehouse, self._matching = session, session.warehouse, matching
        self._sources = _source(session, old), _source(session, new)
        self._old, self._new = (self._warehouse.columns(session, each.relation) for each in (old, new))

    def diff(self, with_samples: bool) -> RowDiff:
        pairs = self._column_pairs()
        compared = [each for each in pairs if each.new.name.lower() not in self._matching.left_out]
        old_rows, old_profiles = self._profile(self._sources[0], [each.old for each in compared])
        new_rows, new_profiles = self._profile(self._sources[1], [each.new for each in compared])
        old_names, new_names = {each.old.name for each in pairs}, {each.new.name for each in pairs}
        diff = RowDiff(
            old_rows=old_rows,
            new_rows=new_rows,
            added_columns=[column.name for column in self._new if column.name not in new_names],
            removed_columns=[column.name for column in self._old if column.name not in old_names],
        )
        renamed = [each.old.name for each in pairs if each.old.name.lower() != each.new.name.lower()]
        moved = {name.lower() for name in (*diff.added_columns, *diff.removed_columns, *renamed)}
        diff.is_reshaped = "" not in self._matching.moved and not moved.issubset(self._matching.moved)
        values = []
        for each, old, new in zip(compared, old_profiles, new_profiles, strict=True):
            diff.columns.append(_column_diff(each, old, new))
            values.append(replace(each, scale=min(1, max(old.largest, new.largest)) or 1))
        if values:
            queries = Queries.of(self._warehouse, values, self._key(values), *self._sources)
            by_key, as_multisets = self._match_rows(diff, queries)
            if with_samples:
                diff.samples = list(self._samples(diff, by_key, as_multisets))
        return diff

    def _column_pairs(self) -> list[Values]:
        """By name, by name in any case, by a known former name, and last by place if the values agree."""
        olds, found = {column.name: column for column in self._old}, {}
        for new in self._new:
            if new.name in olds:
                found[new.name] = olds.pop(new.name)
        folded = {name.lower(): name for name in olds}
        for new in (each for each in self._new if each.name not in found):
            names = (new.name.lower(), self._matching.former_names.get(new.name.lower()))
            if name := next((folded.pop(name) for name in names if name in folded), None):
                found[new.name] = olds.pop(name)
        for old, new in zip(self._old, self._new, strict=False):
            if old.name in olds and new.name not in found and self._hold_the_same(old, new):
                found[new.name] = old
        return [values_of(self._warehouse, found[new.name], new) for new in self._new if new.name in found]

    def _hold_the_same(self, old: Column, new: Column) -> bool:
        if old.exact_type != new.exact_type:
            return False
        queries = Queries.of(self._warehouse, [values_of(self._warehouse, old, new)], (), *self._sources)
        return not any(self._added_and_removed(queries, [0])[:2])

    def _key(self, values: Sequence[Values]) -> list[int]:
        places = {each.new.name.lower(): place for place, each in enumerate(values)}
        usable = (key for key in self._matching.keys if key and places.keys() >= set(key))
        return [places[name] for name in dict.fromkeys(next(usable, ()))]

    def _profile(self, source: str, columns: Sequence[Column]) -> tuple[int, list[_Profile]]:
        if len(columns) > _PROFILED_AT_ONCE:
            rows, first = self._profile(source, columns[:_PROFILED_AT_ONCE])
            return rows, first + self._profile(source, columns[_PROFILED_AT_ONCE:])[1]
        figures = ["count(*)"]
        for column in columns:
            name = self._warehouse.quote(column.name)
            number = f"cast({name} as {self._warehouse.double_type})"
            finite = f"case when abs({number}) < {_LARGEST_SUMMED} then {number} end"
            figures += [
                f"count({name})",
                f"sum({finite})" if kind_of(column) in ("float", "exact") else "null",
                f"max(abs({finite}))" if kind_of(column) == "float" else "null",
            ]
        rows, *found = self._session.rows(f"select {', '.join(figures)} from {source}")[0]
        return int(rows), [
            _Profile(int(rows - filled), None if total is None else float(total), float(largest or 0))
            for filled, total, largest in zip(*[iter(found)] * 3, strict=True)
        ]

    def _match_rows(self, diff: RowDiff, queries: Queries) -> tuple[Queries | None, Queries | None]:
        """Fill in the counts. Return the rows that were matched by the key, and those that were not."""
        if not queries.key:
            self._count_as_multisets(diff, queries)
            return None, queries
        diff.key = [queries.values[place].new.name for place in queries.key]
        [diff.repeated_keys] = self._figures(queries.repeated_keys())
        by_key, rest, shared = queries, None, 0
        if diff.repeated_keys:
            by_key, rest = queries.where_key(repeats=False), queries.where_key(repeats=True)
            self._count_as_multisets(diff, rest)
            shared = self._figures(f"select count(*) from ({rest.new}) as t")[0] - diff.added
        diff.matched, unequal, diff.changed, *by_column = self._figures(by_key.by_key())
        diff.noise += unequal - diff.changed
        diff.added, diff.removed = (rows - diff.matched - shared for rows in (diff.new_rows, diff.old_rows))
        for column, changed in zip(diff.columns, by_column, strict=True):
            column.changed += changed
        return by_key, rest

    def _count_as_multisets(self, diff: RowDiff, queries: Queries) -> None:
        diff.added, diff.removed, noise = self._added_and_removed(queries, queries.everything)
        if noise is None:
            noise = self._figures(queries.unequal_rows(queries.everything))[0] - diff.added
        diff.noise = noise
        if not (diff.added and diff.removed):
            return
        checksums = [self._session.rows(sql)[0] for sql in queries.checksums()]
        for place, column in enumerate(diff.columns):
            if len(diff.columns) == 1:
                column.changed = min(diff.added, diff.removed)
            elif not checksums or checksums[0][place] != checksums[1][place]:
                column.changed = min(self._added_and_removed(queries, [place])[:2])

    def _added_and_removed(self, queries: Queries, places: Sequence[int]) -> tuple[int, int, int | None]:
        """The third figure is the rows that differ only by noise, where that takes no further query."""
        if not any(queries.values[place].noise for place in places):
            added, removed = self._figures(queries.unequal_rows(places))
            return added, removed, 0
        added, removed, mixed, close, pairs = self._figures(queries.rows_by_steps(places))
        if close < mixed:  # a step holds a real change
            [sorted_out] = self._figures(queries.different_rows(places))
            return sorted_out, sorted_out + removed - added, None
        parted = self._parted(queries.at_edges(places), places) if mixed and added and removed else 0
        return added - parted, removed - parted, pairs + parted if pairs == mixed else None

    def _parted(self, edges: Queries, places: Sequence[int]) -> int:
        """The pairs of close rows that lie in different steps, and so were counted as added and removed."""
        return self._figures(edges.rows_by_steps(places))[0] - self._figures(edges.different_rows(places))[0]

    def _samples(self, diff: RowDiff, by_key: Queries | None, rest: Queries | None) -> Iterator[RowSample]:
        names = [column.name for column in diff.columns]
        places = [p for p, each in enumerate(diff.columns) if each.changed or each.name in diff.key]
        places = places[:_SHOWN_IN_A_SAMPLE]
        for row in (
            self._session.rows(by_key.changed_rows(places, _SAMPLED)) if by_key and diff.changed else ()
        ):
            cells = zip((names[place] for place in places), *[iter(row)] * 3, strict=True)
            shown = [(name, old, new) for name, old, new, differs in cells if differs or name in diff.key]
            before, after = ({cell[0]: value_text(cell[side]) for cell in shown} for side in (1, 2))
            yield RowSample("changed", before, after)
        for added in [True] * bool(diff.added) + [False] * bool(diff.removed):
            rows = [*self._session.rows(by_key.unmatched_rows(added, _SAMPLED))] if by_key else []
            rows += self._session.rows(rest.surplus_rows(added, bool(diff.noise), _SAMPLED)) if rest else []
            for row in rows[:_SAMPLED]:
                values = dict(zip(names, map(value_text, row), strict=True))
                yield RowSample("added", {}, values) if added else RowSample("removed", values, {})

    def _figures(self, sql: str) -> list[int]:
        return [int(figure or 0) for figure in self._session.rows(sql)[0]]


def _source(session: Session, rows: Rows) -> str:
    filters = " and ".join(f"({each})" for each in session.warehouse.required_filters("r", rows.config))
    return f"{rows.relation.render()} as r" + (f" where {filters}" if filters else "")


def _column_diff(values: Values, old: _Profile, new: _Profile) -> ColumnDiff:
    # Both sides are read as floats, which cannot tell whole numbers of this size apart.
    loses_digits = kind_of(values.old) != kind_of(values.new) and max(old.largest, new.largest) >= 2**53
    return ColumnDiff(
        name=values.new.name,
        old_name=values.old.name,
        old_type=values.old.exact_type,
        new_type=values.new.exact_type,
        old_nulls=old.nulls,
        new_nulls=new.nulls,
        old_sum=old.total,
        new_sum=new.total,
        is_other_kind=values.is_other_kind or loses_digits,
    )
