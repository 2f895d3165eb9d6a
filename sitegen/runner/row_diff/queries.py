"""The SQL of a comparison. Each side's columns are called c0, c1 and so on, and `n` is -1 for an old row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from sitegen.runner.row_diff.values import Values
from sitegen.warehouse.base import Warehouse


@dataclass(frozen=True)
class Queries:
    warehouse: Warehouse
    values: Sequence[Values]
    key: Sequence[int]
    old: str  # each a query
    new: str

    @classmethod
    def of(
        cls, warehouse: Warehouse, values: Sequence[Values], key: Sequence[int], old: str, new: str
    ) -> Self:
        """`old` and `new` are what follows FROM."""
        olds = ", ".join(f"{each.old_sql} as c{place}" for place, each in enumerate(values))
        news = ", ".join(f"{each.new_sql} as c{place}" for place, each in enumerate(values))
        return cls(warehouse, values, key, f"select {olds} from {old}", f"select {news} from {new}")

    @property
    def everything(self) -> range:
        return range(len(self.values))

    def repeated_keys(self) -> str:
        key = _names(self.key)
        repeats = (
            f"select {key} from ({side}) as t group by {key} having count(*) > 1"
            for side in (self.old, self.new)
        )
        both = "\nunion all\n".join(repeats)
        return f"select count(*) from (select distinct {key} from (\n{both}\n) as r) as d"

    def where_key(self, repeats: bool) -> Self:
        """Only the rows whose key repeats on either side, or only the others."""
        counts = (f"count(case when n = {n} then 1 end) over ({self._partition(self.key)})" for n in (-1, 1))
        counted = f"select u.*, greatest({', '.join(counts)}) as most from {self._both(self.everything)}"
        rows = (
            f"select {_names(self.everything)} from ({counted}) as w where most {'>' if repeats else '='} 1"
        )
        return replace(self, old=f"{rows} and n = -1", new=f"{rows} and n = 1")

    def by_key(self) -> str:
        """One row: how many rows match, are unequal, and differ beyond noise; then the last by column."""
        changed = [self._differs(place) for place in self.everything]
        unequal = [self._is_unequal(place) for place in self.everything]
        counts = ", ".join(
            f"count(case when {each} then 1 end)"
            for each in (" or ".join(unequal), " or ".join(changed), *changed)
        )
        return f"select count(*), {counts}\nfrom {self._joined('join')}"

    def unequal_rows(self, places: Sequence[int]) -> str:
        """One row: how many rows of these columns were added and removed, if noise counts."""
        return f"select sum(greatest(n, 0)), sum(greatest(-n, 0)) from ({self._surplus(places)}) as s"

    def rows_by_steps(self, places: Sequence[int]) -> str:
        """The same in one pass with floats in coarse steps, which is nearly always enough to tell noise.

        Three more figures: the steps in which unequal values of both sides meet, those of them in which all
        are equal but for noise, and those of these that hold just one pair.
        """
        floats = {f"c{place}": self.values[place] for place in places if self.values[place].noise}
        steps = ", ".join(f"{self.values[place].coarse(f'c{place}')} as g{place}" for place in places)
        equal = {name: f"coalesce(min({name}) = max({name}), true)" for name in floats}
        close = (f"({equal[c]} or {each.are_close(f'min({c})', f'max({c})')})" for c, each in floats.items())
        grouped = (
            f"select count(case when n < 0 then 1 end) as olds, count(case when n > 0 then 1 end) as news,\n"
            f"{' and '.join(equal.values())} as are_equal, {' and '.join(close)} as are_close\n"
            f"from (select {steps}, u.* from {self._both(places)}) as t\n"
            f"group by {', '.join(f'g{place}' for place in places)}"
        )
        return (
            "select sum(greatest(news - olds, 0)), sum(greatest(olds - news, 0)),\n"
            "count(case when olds > 0 and news > 0 and not are_equal then 1 end),\n"
            "count(case when olds > 0 and news > 0 and not are_equal and are_close then 1 end),\n"
            "count(case when olds = 1 and news = 1 and not are_equal and are_close then 1 end)\n"
            f"from ({grouped}) as g"
        )

    def at_edges(self, places: Sequence[int]) -> Self:
        """Only the few rows that a step may have parted from their match."""
        edges = " or ".join(self.values[p].is_at_an_edge(f"c{p}") for p in places if self.values[p].noise)
        old, new = (f"select * from ({side}) as t where {edges}" for side in (self.old, self.new))
        return replace(self, old=old, new=new)

    def different_rows(self, places: Sequence[int]) -> str:
        """How many rows were added, without noise. It sorts, and so costs much more."""
        return f"select sum(greatest(n, 0)) from ({self._surplus_without_noise(places)}) as s"

    def checksums(self) -> list[str]:
        """For each side, one row with a figure for each column. Empty where the warehouse has no such sum."""
        sums = [self.warehouse.checksum(f"c{place}") for place in self.everything]
        sides = (self.old, self.new) if all(sums) else ()
        return [f"select {', '.join(sums)} from ({side}) as t" for side in sides]

    def changed_rows(self, places: Sequence[int], limit: int) -> str:
        """Each column's old value, its new one, and whether they differ."""
        columns = ", ".join(
            f"a.c{p} as a{p}, b.c{p} as b{p}, case when {self._differs(p)} then 1 else 0 end as d{p}"
            for p in places
        )
        differs = " or ".join(map(self._differs, places))
        order = _names(self.key, "a.")
        return (
            f"select {columns}\nfrom {self._joined('join')}\nwhere {differs} order by {order} limit {limit}"
        )

    def unmatched_rows(self, added: bool, limit: int) -> str:
        """The rows whose key the other side lacks."""
        mine, other = (self.new, self.old) if added else (self.old, self.new)
        joined = replace(self, old=mine, new=f"select t.*, 1 as found from ({other}) as t")._joined(
            "left join"
        )
        order = _names(self.key, "a.")
        return f"select a.* from {joined}\nwhere b.found is null order by {order} limit {limit}"

    def surplus_rows(self, added: bool, has_noise: bool, limit: int) -> str:
        surplus = (self._surplus_without_noise if has_noise else self._surplus)(self.everything)
        names, sign = _names(self.everything), ">" if added else "<"
        return f"select {names} from ({surplus}) as s where n {sign} 0 order by {names} limit {limit}"

    def _is_unequal(self, place: int) -> str:
        return f"not ({self.warehouse.null_safe_equals(f'a.c{place}', f'b.c{place}')})"

    def _differs(self, place: int) -> str:
        values, unequal = self.values[place], self._is_unequal(place)
        close = values.are_close(f"a.c{place}", f"b.c{place}")
        return (
            f"case when {unequal} then not coalesce({close}, false) else false end"
            if values.noise
            else unequal
        )

    def _partition(self, places: Sequence[int]) -> str:
        names = [f"c{place}" for place in places]
        if not self.warehouse.partitions_by_floats:
            as_text = self.warehouse.expressions.type_string()
            names = [f"cast(c{p} as {as_text})" if self.values[p].noise else f"c{p}" for p in places]
        return f"partition by {', '.join(names)}" if names else ""

    def _joined(self, how: str) -> str:
        match = " and ".join(self.warehouse.join_key_equals(f"a.c{p}", f"b.c{p}") for p in self.key)
        return f"({self.old}) as a\n{how} ({self.new}) as b on {match}"

    def _both(self, places: Sequence[int]) -> str:
        old, new = (
            f"select {_names(places)}, {n} as n from ({side}) as t"
            for n, side in ((-1, self.old), (1, self.new))
        )
        return f"(\n{old}\nunion all\n{new}\n) as u"

    def _surplus(self, places: Sequence[int]) -> str:
        """The distinct rows that one side has more of, and how many more."""
        names = _names(places)
        grouped = f"select {names}, sum(u.n) as n from {self._both(places)} group by {names}"
        return f"select * from ({grouped}) as g where n <> 0"

    def _surplus_without_noise(self, places: Sequence[int]) -> str:
        sql, settled = self._surplus(places), [place for place in places if not self.values[place].noise]
        for place in [place for place in places if place not in settled]:
            sql = self._without_noise(sql, place, settled, places)
            settled.append(place)
        return f"select {_names(places)}, sum(e.n) as n from ({sql}) as e group by {_names(places)}"

    def _without_noise(self, sql: str, place: int, settled: Sequence[int], places: Sequence[int]) -> str:
        """Among rows that are equal so far, give floats that lie close together the least of their values.

        Rounding would not do, as it parts two close values that lie on either side of a step.
        """
        name, values = f"c{place}", self.values[place]
        window = f"over ({self._partition(settled)} order by {name})"
        lagged = f"select t.*, lag({name}) {window} as previous from ({sql}) as t"
        starts = f"case when {values.are_close(name, 'previous')} then null else {name} end"
        anchored = f"select t.*, max({starts}) {window} as anchor from ({lagged}) as t"
        snapped = f"case when {values.are_close(name, 'anchor')} then anchor else {name} end as {name}"
        columns = (snapped if each == place else f"c{each}" for each in places)
        return f"select {', '.join(columns)}, n from ({anchored}) as t"


def _names(places: Sequence[int], prefix: str = "") -> str:
    return ", ".join(f"{prefix}c{place}" for place in places)
