"""How a BigQuery table is partitioned and clustered, and the options that go with it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from sitegen.errors import SitegenError
from sitegen.manifest.config import as_list
from sitegen.warehouse.base import Config
from sitegen.warehouse.dialect import backslashed_literal as literal

TEMPORARY_HOURS = 12
_DATA_TYPES = ("date", "datetime", "timestamp", "int64")
_GRANULARITIES = ("hour", "day", "month", "year")
_PARTITION_OPTIONS = ("require_partition_filter", "partition_expiration_days")


@dataclass(frozen=True)
class Partitioning:
    field: str
    data_type: str
    granularity: str
    range: tuple[int, ...]  # an integer column's start, end and interval

    @classmethod
    def of(cls, config: Config) -> Self | None:
        if not (given := config.get("partition_by")):
            return None
        if not isinstance(given, Mapping) or not given.get("field"):
            hint = "Write it as partition_by={'field': 'created_at', 'data_type': 'timestamp'}."
            raise SitegenError("`partition_by` needs a `field`.", hint=hint)
        if given.get("time_ingestion_partitioning"):
            raise SitegenError("`time_ingestion_partitioning` is not supported.")
        data_type = _choice(given, "data_type", _DATA_TYPES, "date")
        granularity = _choice(given, "granularity", _GRANULARITIES, "day")
        return cls(given["field"], data_type, granularity, _range(given) if data_type == "int64" else ())

    @property
    def clause(self) -> str:
        if self.range:
            return f"partition by range_bucket({self.field}, generate_array{self.range})"
        return f"partition by {self.start_sql(self.field)}"

    def start_sql(self, column: str) -> str:
        """The first value of the partition that a row falls in."""
        if self.range:
            start, _, step = self.range
            return column if step == 1 else f"({column} - mod({column} - {start}, {step}))"
        if (self.data_type, self.granularity) == ("date", "day"):
            return column
        return f"{self.data_type}_trunc({column}, {self.granularity})"

    def value_sql(self, value: object) -> str:
        return str(value) if self.range else f"{self.data_type} {literal(str(value))}"


def _choice(given: Mapping[str, Any], key: str, choices: tuple[str, ...], default: str) -> str:
    value = str(given.get(key) or default).lower()
    if value not in choices:
        raise SitegenError(
            f"The `{key}` of `partition_by` must be one of {', '.join(choices)}, not '{value}'."
        )
    return value


def _range(given: Mapping[str, Any]) -> tuple[int, ...]:
    try:
        return tuple(int(given["range"][key]) for key in ("start", "end", "interval"))
    except (KeyError, TypeError, ValueError):
        raise SitegenError(
            "Partitions of an int64 need a `range` with a start, an end and an interval."
        ) from None


def check_batches_are_partitions(config: Config) -> None:
    """A batch replaces whole partitions, so a smaller one would delete the rows of other batches."""
    is_microbatch = config.get("incremental_strategy") == "microbatch" and config.get("batch_size")
    partitioning = Partitioning.of(config) if is_microbatch else None
    if partitioning and partitioning.granularity != config["batch_size"]:
        raise SitegenError(
            f"A microbatch model's `batch_size` ({config['batch_size']}) must be the `granularity` of its "
            f"`partition_by` ({partitioning.granularity})."
        )


def is_laid_out_as(table: Any, config: Config) -> bool:
    """Whether the table is partitioned and clustered as configured. `create or replace` changes neither."""
    wanted, by_time, by_range = Partitioning.of(config), table.time_partitioning, table.range_partitioning
    if [name.lower() for name in table.clustering_fields or ()] != [
        name.strip("`").lower() for name in as_list(config.get("cluster_by"))
    ]:
        return False
    if not wanted or not (by_time or by_range):
        return not (wanted or by_time or by_range)
    if str((by_time or by_range).field).lower() != wanted.field.strip("`").lower():
        return False
    if by_time:
        return not wanted.range and by_time.type_.lower() == wanted.granularity
    return wanted.range == (by_range.range_.start, by_range.range_.end, by_range.range_.interval)


def table_clauses(config: Config, temporary: bool) -> list[str]:
    """The clauses of a CREATE TABLE. A temporary table is an ordinary one that expires."""
    if temporary:
        return _options_clause(_encryption(config) | _expiry(TEMPORARY_HOURS))
    partitioning, keys = Partitioning.of(config), as_list(config.get("cluster_by"))
    return [
        *([partitioning.clause] if partitioning else []),
        *([f"cluster by {', '.join(keys)}"] if keys else []),
        *table_options(config),
    ]


def table_options(config: Config) -> list[str]:
    """The `options(...)` clause, if there are any."""
    names = ("enable_change_history", *(_PARTITION_OPTIONS if Partitioning.of(config) else ()))
    options = {name: str(config[name]).lower() for name in names if config.get(name) is not None}
    return _options_clause(_common_options(config) | _encryption(config) | options)


def _encryption(config: Config) -> dict[str, str]:
    return {"kms_key_name": literal(config["kms_key_name"])} if config.get("kms_key_name") else {}


def view_clauses(config: Config) -> list[str]:
    return _options_clause(_common_options(config))


def _common_options(config: Config) -> dict[str, str]:
    labels = {**(config["meta"] if config.get("labels_from_meta") else {}), **(config.get("labels") or {})}
    pairs = {"labels": labels, "tags": config.get("resource_tags")}
    options = {name: _pairs(values) for name, values in pairs.items() if values}
    return options | (_expiry(config["hours_to_expiration"]) if config.get("hours_to_expiration") else {})


def _pairs(values: Mapping[str, Any]) -> str:
    return "[" + ", ".join(f"({literal(str(k))}, {literal(str(v))})" for k, v in values.items()) + "]"


def _expiry(hours: object) -> dict[str, str]:
    return {"expiration_timestamp": f"timestamp_add(current_timestamp(), interval {hours} hour)"}


def _options_clause(options: Mapping[str, str]) -> list[str]:
    return [f"options({', '.join(f'{name}={value}' for name, value in options.items())})"] if options else []
