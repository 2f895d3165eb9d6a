"""BigQuery's profile, names and types, and the `dbt.*` macros whose SQL differs there."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

from sitegen.errors import SitegenError
from sitegen.warehouse.column import Column
from sitegen.warehouse.dialect import Config, Dialect, backslashed_literal
from sitegen.warehouse.expressions import Expressions
from sitegen.warehouse.relation import Relation, quote

if TYPE_CHECKING:
    from google.cloud.bigquery import SchemaField


@dataclass
class BigQueryColumn(Column):
    fields: Sequence[Self] = ()  # of a RECORD
    mode: str = "NULLABLE"

    TYPE_LABELS: ClassVar[dict[str, str]] = {"TEXT": "STRING", "FLOAT": "FLOAT64", "INTEGER": "INT64"}
    QUOTE_CHARACTER = "`"
    STRINGS = ("string",)
    FLOATS = ("float64",)
    INTEGERS = ("int64",)
    NUMERICS = ("numeric", "bignumeric")
    WIDE_DECIMAL = "bignumeric"

    @classmethod
    def create_from_field(cls, field: "SchemaField") -> Self:
        inner = [cls.create_from_field(each) for each in field.fields]
        return cls(field.name, cls.translate_type(field.field_type), fields=inner, mode=field.mode)

    @classmethod
    def string_type(cls, size: int) -> str:
        return "STRING"

    @classmethod
    def numeric_type(cls, dtype: str, precision: int | None, scale: int | None) -> str:
        return dtype  # a cast takes no sizes

    @property
    def quoted(self) -> str:
        return ".".join(quote(part, "`") for part in self.column.split("."))

    @property
    def exact_type(self) -> str:
        inner = ", ".join(f"{field.quoted} {field.exact_type}" for field in self.fields)
        item = f"STRUCT<{inner}>" if inner else self.dtype
        return f"ARRAY<{item}>" if self.mode == "REPEATED" else item

    data_type = expanded_data_type = exact_type

    def is_string(self) -> bool:
        return super().is_string() and self.mode != "REPEATED"

    def literal(self, value: object) -> str:
        return f"cast({value} as {self.data_type})"

    def flatten(self) -> list[Self]:
        leaves = [leaf for field in self.fields for leaf in field.flatten()]
        named = [type(self)(f"{self.column}.{leaf.column}", leaf.dtype, mode=leaf.mode) for leaf in leaves]
        return named or [self]


@dataclass(frozen=True, eq=False, repr=False)
class BigQueryRelation(Relation):
    location: str | None = None  # the region, for the views that cover one

    def information_schema(self, view_name: str | None = None) -> Self:
        """Most views belong to a dataset, some to a region, and the list of datasets to the project."""
        project = self.include(schema=False, identifier=False).render()
        parts = [self.without_identifier().render(), "INFORMATION_SCHEMA", view_name]
        if view_name in (None, "SCHEMATA", "SCHEMATA_OPTIONS"):
            parts[0] = project
        elif view_name == "__TABLES__":
            del parts[1]
        elif view_name in ("OBJECT_PRIVILEGES", "TABLE_STORAGE"):
            if not self.location:
                hint = "Give it one, as in relation.incorporate(location='us')."
                raise SitegenError(f"{view_name} needs the relation's `location`.", hint=hint)
            parts[:1] = [project, self.quoted(f"region-{self.location}")]
        return replace(super().information_schema(view_name), external=".".join(filter(None, parts)))


class BigQueryExpressions(Expressions):
    def safe_cast(self, field: object, type: str) -> str:
        return f"safe_cast({field} as {type})"

    def except_(self) -> str:
        return " except distinct "

    def intersect(self) -> str:
        return " intersect distinct "

    def escape_single_quotes(self, expression: str) -> str:
        return str(expression).replace("'", "\\'")

    def string_literal(self, value: object) -> str:
        needs_long_form = re.search(r"\n|(?<!\\)'", str(value))
        return f"'''{value}'''" if needs_long_form else super().string_literal(value)

    def hash(self, field: str) -> str:
        return f"to_hex({super().hash(field)})"

    def position(self, substring_text: str, string_text: str) -> str:
        return f"strpos({string_text}, {substring_text})"

    def split_part(self, string_text: str, delimiter_text: str, part_number: int | str) -> str:
        parts = f"split({string_text}, {delimiter_text})"
        if isinstance(part_number, int) and part_number < 0:
            return f"array_reverse({parts})[safe_ordinal({-part_number})]"
        return f"{parts}[safe_ordinal({part_number})]"

    def bool_or(self, expression: str) -> str:
        return f"logical_or({expression})"

    def listagg(
        self,
        measure: str,
        delimiter_text: str = "','",
        order_by_clause: str | None = None,
        limit_num: int | None = None,
    ) -> str:
        parts = [f"{measure}, {delimiter_text}", order_by_clause, f"limit {limit_num}" if limit_num else None]
        return f"string_agg({' '.join(filter(None, parts))})"

    def array_construct(self, inputs: Sequence[object] = (), data_type: str = "integer") -> str:
        return f"[{', '.join(map(str, inputs))}]" if inputs else f"array<{data_type}>[]"

    def array_append(self, array: str, new_element: object) -> str:
        return self.array_concat(array, self.array_construct([new_element]))

    def array_concat(self, array_1: str, array_2: str) -> str:
        return f"array_concat({array_1}, {array_2})"

    def date(self, year: int, month: int, day: int) -> str:
        return f"date({year}, {month}, {day})"

    def dateadd(self, datepart: str, interval: int | str, from_date_or_timestamp: str) -> str:
        return f"datetime_add(cast({from_date_or_timestamp} as datetime), interval ({interval}) {datepart})"

    def datediff(self, first_date: str, second_date: str, datepart: str) -> str:
        return f"datetime_diff(cast({second_date} as datetime), cast({first_date} as datetime), {datepart})"

    def date_trunc(self, datepart: str, date: str) -> str:
        return f"timestamp_trunc(cast({date} as timestamp), {datepart})"

    def current_timestamp(self) -> str:
        return "current_timestamp()"

    current_timestamp_backcompat = current_timestamp_in_utc_backcompat = current_timestamp
    snapshot_get_time = current_timestamp

    def generate_series(self, upper_bound: int) -> str:
        return f"select generated_number from unnest(generate_array(1, {upper_bound})) as generated_number"

    def snapshot_hash_arguments(self, args: Iterable[str]) -> str:
        texts = [f"coalesce(cast({arg} as string), '')" for arg in args]
        return "to_hex(md5(concat(" + ", '|', ".join(texts) + ")))"


class BigQueryDialect(Dialect):
    type = "bigquery"
    column_class = BigQueryColumn
    has_unicode_names = False
    expressions_class = BigQueryExpressions
    relation_class = BigQueryRelation
    max_identifier_length = 1024
    has_nested_columns = True
    partitions_by_floats = False
    double_type = "float64"
    seed_types: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(("integer", "bigint"), "int64"),
        "decimal(38,0)": "bignumeric",
        "float8": "float64",
        "text": "string",
        "timestamp": "datetime",
        "timestamptz": "timestamp",
    }
    profile_aliases: ClassVar[Mapping[str, str]] = {
        "project": "database",
        "dataset": "schema",
        "retries": "job_retries",
        "timeout_seconds": "job_execution_timeout_seconds",
    }
    required_fields = ("method", "database", "schema")
    secret_fields = ("token", "refresh_token", "client_secret", "keyfile_json")
    shown_fields = ("method", "execution_project", "location", "priority", "maximum_bytes_billed")
    config_aliases: ClassVar[Mapping[str, str]] = {
        "project": "database",
        "dataset": "schema",
        "target_project": "target_database",
        "target_dataset": "target_schema",
    }
    unanswered_methods = (
        "describe_relation",
        "get_bq_table",
        "get_columns_in_select_sql",
        "get_dataset_location",
    )

    @classmethod
    def profile_fields(cls, profile: Config) -> dict[str, Any]:
        fields = super().profile_fields({"database": os.environ.get("GOOGLE_CLOUD_PROJECT"), **profile})
        return {"execution_project": fields["database"], **fields} if "database" in fields else fields

    def credentials(self) -> list[str]:
        key = self.profile.get("keyfile_json")
        parts = [key.get("private_key"), key.get("private_key_id")] if isinstance(key, Mapping) else []
        return [*super().credentials(), *map(str, filter(None, parts))]

    def literal(self, text: str) -> str:
        return backslashed_literal(text)

    def exact_text(self, sql: str, column: Column) -> str:
        text = sql if column.is_string() else f"nullif(to_json_string({sql}), 'null')"
        return f"collate({text}, '')"

    def fold(self, name: str, quoted: bool) -> str:
        return name

    def fold_column(self, name: str) -> str:
        return name.lower()

    def timestamp_literal(self, text: str) -> str:
        # A date is also read as a DATETIME or a TIMESTAMP, and a time with no zone as UTC.
        return self.literal(text.removesuffix("+00:00").removesuffix(" 00:00:00"))
