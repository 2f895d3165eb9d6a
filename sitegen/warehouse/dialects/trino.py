"""Trino, and Amazon Athena, which runs it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, Self

from sitegen.warehouse.column import Column
from sitegen.warehouse.dialect import AdapterMethods, Config, Dialect, SessionIfAny
from sitegen.warehouse.expressions import Expressions, comma_separated, date_literal, split_part_by_reversing
from sitegen.warehouse.relation import Relation

_PRIVATE = re.compile("auth|token|secret|password|key|cookie|credential", re.I)
_NOT_IN_JSON = re.compile(r"\b(date|uuid|varbinary|time(stamp)?(\(\d+\))?( with time zone)?)(?=[,)])")
_FIELD_NAME = re.compile(r'(row\(|, )(?!interval (?:day|year) to |time(?:stamp)? with )([^"(), ]+) ')


class TrinoColumn(Column):
    TYPE_LABELS: ClassVar[dict[str, str]] = {"STRING": "varchar", "TEXT": "varchar", "FLOAT": "double"}
    STRINGS = ("varchar", "char", "string")
    INTEGERS = (*Column.INTEGERS, "tinyint")

    @classmethod
    def from_description(cls, name: str, raw_data_type: str) -> Self:
        column = super().from_description(name, raw_data_type)
        return column if column.is_string() or column.is_numeric() else cls(name, raw_data_type)

    @classmethod
    def string_type(cls, size: int) -> str:
        return f"varchar({size})"

    @classmethod
    def numeric_type(cls, dtype: str, precision: int | None, scale: int | None) -> str:
        return super().numeric_type("decimal", precision, scale)

    @property
    def data_type(self) -> str:
        return self.translate_type(super().exact_type)  # a varchar with no size has no limit

    expanded_data_type = data_type

    @property
    def exact_type(self) -> str:
        """The server reports a row's fields unquoted, even those that it would not accept so."""
        return _FIELD_NAME.sub(r'\1"\2" ', super().exact_type)

    def literal(self, value: object) -> str:
        return f"cast({value} as {self.data_type})"


class TrinoExpressions(Expressions):
    def safe_cast(self, field: object, type: str) -> str:
        return f"try_cast({field} as {type})"

    def hash(self, field: str) -> str:
        return f"lower(to_hex(md5(to_utf8({self.cast(field, 'varchar')}))))"

    def right(self, string_text: str, length_expression: int | str) -> str:
        return f"reverse(substr(reverse({string_text}), 1, {length_expression}))"

    def split_part(self, string_text: str, delimiter_text: str, part_number: int | str) -> str:
        return split_part_by_reversing(string_text, delimiter_text, part_number)

    def any_value(self, expression: str) -> str:
        return f"arbitrary({expression})"

    def listagg(
        self,
        measure: str,
        delimiter_text: str = "','",
        order_by_clause: str | None = None,
        limit_num: int | None = None,
    ) -> str:
        values = f"array_agg({measure} {order_by_clause})" if order_by_clause else f"array_agg({measure})"
        return f"array_join({f'slice({values}, 1, {limit_num})' if limit_num else values}, {delimiter_text})"

    def array_construct(self, inputs: Sequence[object] = (), data_type: str = "integer") -> str:
        return f"array[{comma_separated(inputs)}]" if inputs else self.cast("array[]", f"array({data_type})")

    def array_append(self, array: str, new_element: object) -> str:
        return self.array_concat(array, self.array_construct([new_element]))

    def array_concat(self, array_1: str, array_2: str) -> str:
        return f"concat({array_1}, {array_2})"

    def date(self, year: int, month: int, day: int) -> str:
        return date_literal(year, month, day)

    def dateadd(self, datepart: str, interval: int | str, from_date_or_timestamp: str) -> str:
        return f"date_add('{datepart}', {interval}, {from_date_or_timestamp})"

    def datediff(self, first_date: str, second_date: str, datepart: str) -> str:
        # It counts whole periods, so both ends go back to the start of theirs.
        start, end = (
            self.date_trunc(datepart, self.cast(each, "timestamp")) for each in (first_date, second_date)
        )
        return f"date_diff('{datepart}', {start}, {end})"

    def current_timestamp(self) -> str:
        return "current_timestamp"

    def current_timestamp_backcompat(self) -> str:
        return self.cast("current_timestamp", "timestamp")

    def generate_series(self, upper_bound: int) -> str:
        return f"select generated_number from unnest(sequence(1, {upper_bound})) as numbers(generated_number)"

    def snapshot_get_time(self) -> str:
        return self.current_timestamp()

    def snapshot_hash_arguments(self, args: Iterable[str]) -> str:
        return self.hash(" || '|' || ".join(f"coalesce(cast({arg} as varchar), '')" for arg in args))

    def get_binding_char(self) -> str:
        return "?"


class TrinoDialect(Dialect):
    column_class = TrinoColumn
    has_unicode_names = False
    expressions_class: ClassVar[Any] = TrinoExpressions
    profile_aliases: ClassVar[Mapping[str, str]] = {"catalog": "database"}
    config_aliases: ClassVar[Mapping[str, str]] = {"catalog": "database"}
    shown_fields: ClassVar[tuple[str, ...]] = (
        "method",
        "host",
        "port",
        "user",
        "prepared_statements_enabled",
    )
    profile_defaults: ClassVar[Config] = {"method": "none", "prepared_statements_enabled": True}
    seed_types: ClassVar[Mapping[str, str]] = {
        "float8": "double",
        "text": "varchar",
        "timestamptz": "timestamp(6) with time zone",
    }
    secret_fields: ClassVar[tuple[str, ...]] = (
        "password",
        "jwt_token",
        "http_headers",
        "starburst_secret_key",
    )

    def credentials(self) -> list[str]:
        headers = self.profile.get("http_headers")
        values = headers.items() if isinstance(headers, Mapping) else ()
        return [*super().credentials(), *(str(value) for name, value in values if _PRIVATE.search(str(name)))]

    def exact_text(self, sql: str, column: Column) -> str:
        kind = column.dtype.lower().partition("(")[0]
        if kind in ("array", "map", "row", "json"):
            return f"json_format(cast({sql} as json))"
        return f"to_hex({sql})" if kind == "varbinary" else f"cast({sql} as varchar)"

    def fold(self, name: str, quoted: bool) -> str:
        return name.lower()

    def fixture_sql(self, value: object, column: Column) -> str:
        """A list or a mapping fills an array, a map or a row, field by field. Text for one is SQL."""
        is_json = column.dtype == "json" and value is not None
        if isinstance(value, str) and column.dtype.startswith(("array", "map", "row")):
            return self.expressions.cast(value, column.exact_type)
        if not (is_json or isinstance(value, list | dict)):
            return super().fixture_sql(value, column)
        text = value if isinstance(value, str) else json.dumps(value, default=str)
        parsed = self.expressions.cast(
            f"json {self.literal(text)}", _NOT_IN_JSON.sub("varchar", column.exact_type)
        )
        return self.expressions.cast(parsed, column.exact_type)

    def timestamp_literal(self, text: str) -> str:
        return f"timestamp {self.literal(text)}"


class AthenaRelation(Relation):
    def render_hive(self) -> str:
        """For DDL, which takes backticks and no catalog."""
        return self.incorporate(quote_character="`").include(database=False).render()

    def render_pure(self) -> str:
        """For OPTIMIZE and VACUUM, which take no quotes."""
        return self.quote(False, False, False).render()


class AthenaExpressions(TrinoExpressions):
    def type_numeric(self) -> str:
        return "decimal(38,6)"

    def current_timestamp(self) -> str:
        return self.current_timestamp_backcompat()  # its tables cannot hold a time zone


class Athena(TrinoDialect):
    relation_class = AthenaRelation
    expressions_class = AthenaExpressions
    shown_fields = (
        *("region_name", "work_group", "spark_work_group", "aws_profile_name", "endpoint_url"),
        *("s3_staging_dir", "s3_data_dir", "s3_data_naming", "s3_tmp_table_dir"),
    )
    secret_fields = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
    unanswered_methods = ("get_glue_table", "get_glue_table_location", "get_glue_table_type")

    def adapter_methods(self, session: SessionIfAny) -> AdapterMethods:
        return {**super().adapter_methods(session), "is_list": lambda value: isinstance(value, list)}
