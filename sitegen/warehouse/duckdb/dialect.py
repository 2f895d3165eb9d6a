"""DuckDB's type names, and the `dbt.*` macros whose SQL differs there."""

from typing import Any, Self

from sitegen.warehouse.column import Column
from sitegen.warehouse.expressions import Expressions

_UNITS = {"quarter": (3, "month"), "week": (7, "day")}


class DuckDBColumn(Column):
    INTEGERS = (*Column.INTEGERS, "tinyint", "hugeint", "utinyint", "usmallint", "uinteger", "ubigint")

    @property
    def contract_type(self) -> str:
        """With its size, since a narrower decimal would round."""
        return self.dtype

    def is_struct(self) -> bool:
        return self.dtype.lower().startswith("struct")

    @property
    def fields(self) -> list[Self]:
        if not (self.is_struct() and self.dtype.endswith(")")):
            return []
        import duckdb

        return [type(self)(name, str(dtype)) for name, dtype in duckdb.sqltype(self.dtype).children]

    def flatten(self) -> list[Self]:
        leaves = [leaf for field in self.fields for leaf in field.flatten()]
        return [type(self)(f"{self.column}.{leaf.column}", leaf.dtype) for leaf in leaves] or [self]


class DuckDBExpressions(Expressions):
    def type_float(self) -> str:
        return "DOUBLE" if self._flags.get("duckdb_float_as_double") else "float"

    def safe_cast(self, field: Any, type: str) -> str:
        return f"try_cast({field} as {type})"

    def any_value(self, expression: str) -> str:
        return f"arbitrary({expression})"

    def split_part(self, string_text: str, delimiter_text: str, part_number: Any) -> str:
        # A part that is not there is null, where `split_part` would give ''.
        return f"list_extract(string_split({string_text}, {delimiter_text}), {part_number})"

    def dateadd(self, datepart: str, interval: Any, from_date_or_timestamp: str) -> str:
        size, unit = _UNITS.get(str(datepart).lower(), (1, datepart))
        return f"({from_date_or_timestamp} + interval {size} {unit} * cast({interval} as bigint))"

    def datediff(self, first_date: str, second_date: str, datepart: str) -> str:
        start, end = f"cast({first_date} as timestamp)", f"cast({second_date} as timestamp)"
        if datepart != "week":
            return f"date_diff('{datepart}', {start}, {end})"
        # The number of Sundays passed: whole weeks between the Sundays that start the two weeks.
        days = f"date_diff('day', {start}, {end}) + dayofweek({start}) - dayofweek({end})"
        return f"(({days}) // 7)"

    def current_timestamp(self) -> str:
        return "now()"

    def get_binding_char(self) -> str:
        return "?"
