"""How the values of a column are read on each side, so that equal means the same on every warehouse."""

import re
from dataclasses import dataclass
from typing import Literal

from sitegen.warehouse.column import Column
from sitegen.warehouse.dialect import Dialect

Kind = Literal["float", "exact", "text", "moment", "boolean", "nested", "other"]

# Two floats are equal within this share of their size. Adding in another order moves a sum by far less.
DOUBLE_NOISE = 1e-11
SINGLE_NOISE = 3e-7
_LARGE_NOISE, _HALF_A_CENT = 1e-13, 0.005
_NESTED = re.compile(r"[\[<]|^(struct|map|array|row|union|object|list)\b", re.IGNORECASE)
_MOMENT = re.compile(r"date|timestamp", re.IGNORECASE)
_WIDEST_DECIMAL = 38
_STEP = 10_000  # times the noise
_EDGE = 10 / _STEP  # of a step


@dataclass(frozen=True)
class Values:
    """One column of both relations. `old_sql` and `new_sql` can be grouped, sorted and joined."""

    old: Column
    new: Column
    old_sql: str
    new_sql: str
    noise: float = 0.0  # the relative difference that does not count
    scale: float = 1.0  # at most 1. Noise at this size is all that is left of what should have cancelled to 0

    @property
    def is_number(self) -> bool:
        return {kind_of(self.old), kind_of(self.new)} <= {"float", "exact"}

    @property
    def is_other_kind(self) -> bool:
        return not self.is_number and kind_of(self.old) != kind_of(self.new)

    def are_close(self, left: str, right: str) -> str:
        """A condition that is false for a NaN or an infinity, and null for a null."""
        size = f"least(abs({left}), abs({right}))"
        gap = f"abs({left} / 2 - {right} / 2)"  # halved, as some warehouses refuse an overflow
        allowed = f"{size} * {self.noise / 2:e}"
        if self.noise == DOUBLE_NOISE:  # a large total has less room, so that one yen or won still counts
            allowed = f"least({allowed}, greatest({size} * {_LARGE_NOISE / 2:e}, {_HALF_A_CENT / 2:e}))"
        return f"({gap} < {allowed} or {gap} < {self.scale * DOUBLE_NOISE / 2:e})"

    def coarse(self, sql: str) -> str:
        """A float in steps so much wider than its noise that close values all but always share one."""
        return f"floor({self._in_steps(sql)} + 0.5)" if self.noise else sql

    def is_at_an_edge(self, sql: str) -> str:
        """A condition that holds for each float that could be close to one in the next step."""
        return f"abs({self._in_steps(sql)} - {self.coarse(sql)}) > {0.5 - _EDGE}"

    def _in_steps(self, sql: str) -> str:
        return f"sign({sql}) * ln(1 + abs({sql}) / {self.scale:e}) / {self.noise * _STEP:e}"


def kind_of(column: Column) -> Kind:
    if _NESTED.search(column.exact_type):
        return "nested"
    plain = _parsed(column)
    if plain.is_number():
        return "float" if plain.is_float() else "exact"
    if _MOMENT.match(plain.dtype) and "range" not in plain.dtype:
        return "moment"
    return "text" if plain.is_string() else "boolean" if plain.dtype.lower().startswith("bool") else "other"


def values_of(dialect: Dialect, old: Column, new: Column) -> Values:
    """Whatever is not a number, or a moment or boolean of one type, is compared as text.

    Many types have no equality, and that of others hides a change: a month equals thirty days.
    """
    kinds, names = {kind_of(old), kind_of(new)}, (dialect.quote(old.name), dialect.quote(new.name))
    if "float" in kinds and kinds <= {"float", "exact"}:
        are_single = all(each.dtype.lower() in dialect.single_floats for each in (old, new))
        old_sql, new_sql = (f"cast({name} as {dialect.double_type})" for name in names)
        return Values(old, new, old_sql, new_sql, SINGLE_NOISE if are_single else DOUBLE_NOISE)
    if old.exact_type == new.exact_type and kinds <= {"exact", "moment", "boolean"}:
        return Values(old, new, *names)
    if kinds == {"exact"}:
        scales = [0 if each.is_integer() else each.numeric_scale for each in map(_parsed, (old, new))]
        if None in scales or not any(scales):
            return Values(old, new, *names)
        # Left to choose a common type, a warehouse may round the finer side.
        common = new.numeric_type("decimal", _WIDEST_DECIMAL, max(filter(None, scales)))
        return Values(old, new, f"cast({names[0]} as {common})", f"cast({names[1]} as {common})")
    return Values(old, new, dialect.exact_text(names[0], old), dialect.exact_text(names[1], new))


def _parsed(column: Column) -> Column:
    return column.from_description(column.name, column.exact_type)
