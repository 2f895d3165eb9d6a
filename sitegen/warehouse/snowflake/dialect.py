"""Snowflake's profile, names and types, and the `dbt.*` macros whose SQL differs there."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from sitegen.warehouse.column import Column
from sitegen.warehouse.dialect import Dialect
from sitegen.warehouse.expressions import Expressions
from sitegen.warehouse.relation import Policy

_USUAL_TEXT_SIZE = 2**24
_COLLATED = re.compile(r"(\w[\w ]*(?:\(\d+\))?) collate '([^']*)'.*", re.I)
_SPATIAL = ("geography", "geometry")
_FULL_TIMESTAMP = "YYYY-MM-DD HH24:MI:SS.FF9 TZH:TZM"
_RESULT_TYPES = {"TEXT": "VARCHAR", "REAL": "FLOAT"}


@dataclass
class SnowflakeColumn(Column):
    collation: str | None = None

    INTEGERS = ()  # Snowflake's integer types are all NUMBER(38,0)
    NUMERICS = ("number", "tinyint", "byteint", *Column.NUMERICS, *Column.INTEGERS)

    @classmethod
    def from_description(cls, name: str, raw_data_type: str) -> Self:
        collated = _COLLATED.fullmatch(raw_data_type)
        column = super().from_description(name, collated[1] if collated else raw_data_type)
        return replace(column, collation=collated[2] if collated else None)

    @classmethod
    def from_result(
        cls, name: str, kind: str, size: int | None, precision: int | None, scale: int | None
    ) -> Self:
        if kind == "FIXED":
            return cls(name, "NUMBER", numeric_precision=precision, numeric_scale=scale)
        return cls(name, _RESULT_TYPES.get(kind, kind), size if kind == "TEXT" else None)

    def string_size(self) -> int:
        return self.char_size or _USUAL_TEXT_SIZE

    @property
    def expanded_data_type(self) -> str:
        return self.with_collation(self.data_type)

    def with_collation(self, data_type: str) -> str:
        return f"{data_type} collate '{self.collation}'" if self.collation else data_type

    def can_be_altered_to(self, other: Column) -> bool:
        """Whether `set data type` can do it: it changes a size, but neither a type nor a scale."""
        if self.is_numeric() and other.is_numeric():
            return (self.numeric_scale or 0) == (other.numeric_scale or 0)
        return self.can_expand_to(other)


class SnowflakeExpressions(Expressions):
    def cast(self, field: object, type: str) -> str:
        return f"to_{type.lower()}({field})" if type.lower() in _SPATIAL else super().cast(field, type)

    def safe_cast(self, field: object, type: str) -> str:
        if type.lower() in _SPATIAL:
            return f"try_to_{type.lower()}({field})"
        if type.lower() == "variant":
            return self.cast(field, type)
        text = self.string_literal(field) if isinstance(field, int | float) else field  # try_cast needs text
        return f"try_cast({text} as {type})"

    def escape_single_quotes(self, expression: str) -> str:
        return str(expression).replace("'", "\\'")

    def right(self, string_text: str, length_expression: int | str) -> str:
        return f"iff({length_expression} = 0, '', {super().right(string_text, length_expression)})"

    def bool_or(self, expression: str) -> str:
        return f"boolor_agg({expression})"

    def listagg(
        self,
        measure: str,
        delimiter_text: str = "','",
        order_by_clause: str | None = None,
        limit_num: int | None = None,
    ) -> str:
        order = f" within group ({order_by_clause})" if order_by_clause else ""
        if limit_num:
            first = f"array_slice(array_agg({measure}){order}, 0, {limit_num})"
            return f"array_to_string({first}, {delimiter_text})"
        return f"listagg({measure}, {delimiter_text}){order}"

    def array_construct(self, inputs: Sequence[object] = (), data_type: str = "integer") -> str:
        return f"array_construct({', '.join(map(str, inputs))})"

    def date(self, year: int, month: int, day: int) -> str:
        return f"date_from_parts({year}, {month}, {day})"

    def current_timestamp(self) -> str:
        return "convert_timezone('UTC', current_timestamp())"

    def current_timestamp_in_utc_backcompat(self) -> str:
        return self.cast(self.current_timestamp(), self.type_timestamp())

    def generate_series(self, upper_bound: int) -> str:
        number = "row_number() over (order by null)"  # seq4() alone may leave gaps
        return f"select {number} as generated_number from table(generator(rowcount => {upper_bound}))"

    def snapshot_get_time(self) -> str:
        return self.cast(self.current_timestamp(), "timestamp_ntz")

    def snapshot_string_as_time(self, timestamp: str) -> str:
        return self.cast(f"'{timestamp}'", "timestamp_ntz")


class SnowflakeDialect(Dialect):
    type = "snowflake"
    column_class = SnowflakeColumn
    has_unicode_names = False
    expressions_class = SnowflakeExpressions
    default_quoting = Policy(False, False, False)
    max_identifier_length = 255
    quotes_seed_columns = False
    single_floats = ()
    seed_types: ClassVar[Mapping[str, str]] = {
        "float8": "float",
        "timestamp": "timestamp_ntz",
        "timestamptz": "timestamp_tz",
    }
    required_fields = ("account", "database", "schema")
    secret_fields = ("password", "token", "private_key", "private_key_passphrase", "oauth_client_secret")
    shown_fields = ("account", "user", "warehouse", "role", "authenticator", "query_tag", "host", "port")

    def literal(self, text: str) -> str:
        return super().literal(text.replace("\\", "\\\\"))

    def exact_text(self, sql: str, column: Column) -> str:
        kind = column.dtype.lower().partition("(")[0]
        if kind in _SPATIAL:
            return f"st_aswkt({sql})"
        if kind in ("variant", "object", "array", "map"):
            return f"to_json(cast({sql} as variant))"
        if kind.startswith("time"):  # the default formats drop fractions of a second
            return f"to_varchar({sql}, '{'HH24:MI:SS.FF9' if kind == 'time' else _FULL_TIMESTAMP}')"
        return f"cast({sql} as varchar) collate ''"

    def fold(self, name: str, quoted: bool) -> str:
        return name if quoted else name.upper()

    def timestamp_literal(self, text: str) -> str:
        return f"cast({self.literal(text)} as timestamp_tz)"
