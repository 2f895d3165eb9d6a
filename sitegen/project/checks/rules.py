"""Refusing, while parsing, combinations of config that cannot work."""

from collections.abc import Iterator, Sequence

from sitegen.errors import SitegenError
from sitegen.manifest.config import NodeConfig
from sitegen.manifest.nodes import Node
from sitegen.project.checks.colors import is_color
from sitegen.templating.event_time import SIZES
from sitegen.templating.invocation import Invocation
from sitegen.warehouse.base import Warehouse

_MAPPINGS = {
    "incremental": ("merge_clauses", "merge_update_set_expressions"),
    "external": ("options", "csv_read_options", "json_read_options", "parquet_read_options"),
}


def config_error(node: Node, invocation: Invocation) -> SitegenError | None:
    cause = next(_faults(node, invocation), None)
    return (
        SitegenError(cause, node.original_file_path, node.line if node.line > 1 else None) if cause else None
    )


def _faults(node: Node, invocation: Invocation) -> Iterator[str]:
    config, warehouse = node.config, invocation.warehouse
    for key in filter(config.get, warehouse.unsupported_configs):
        yield f"The config `{key}` is not supported on {warehouse.type}."
    for key in filter(config.get, _MAPPINGS.get(node.materialized, ())):
        if not isinstance(config[key], dict) or not all(isinstance(name, str) for name in config[key]):
            yield f"The config `{key}` must hold `key: value` pairs, not '{config[key]}'."
    kind = node.resource_type
    if {"seed", "snapshot", "function", "test"} & {kind, node.materialized} and kind != node.materialized:
        yield f"A {kind} cannot have `materialized: {node.materialized}`."
    if (color := config.docs.get("node_color")) and not is_color(str(color)):
        yield f"`node_color` must be a colour's CSS name, or a code such as #1a2b3c, not '{color}'."
    if kind == "model":
        yield from _model_faults(node)
    if kind == "snapshot":
        yield from _snapshot_faults(node.name, config)
    elif kind == "function":
        yield from _function_faults(node, warehouse)
    elif node.language == "python" and node.materialized in ("view", "ephemeral"):
        yield "A Python model must be a table, incremental or external."
    elif kind == "model" and node.materialized == "incremental":
        yield from _incremental_faults(config)


def _function_faults(node: Node, warehouse: Warehouse) -> Iterator[str]:
    """As in dbt, whatever else keeps a function from being created fails only its own build."""
    config, support = node.config, warehouse.functions
    yield from _not_among(config, "type", ("scalar", "aggregate", "table"))
    if not isinstance(config.get("snowflake") or {}, dict):
        yield "The config `snowflake` must hold `key: value` pairs."
    if node.language == "javascript" and support and node.language not in support.languages["scalar"]:
        yield f"Functions in JavaScript are not supported on {warehouse.type}."


def _model_faults(model: Node) -> Iterator[str]:
    config = model.config
    if model.is_ephemeral and config.access == "public":
        yield "An ephemeral model cannot be public, since it has no relation for others to read."
    if config.enforces_contract and model.patch_path and not model.columns:
        yield "An enforced contract needs the model's columns to be listed in YAML."
    if config.enforces_contract and model.language != "sql":
        yield "Only a SQL model can have an enforced contract."
    if config.enforces_contract and sum(each["type"] == "primary_key" for each in model.all_constraints) > 1:
        yield "There are several primary keys. List a key's columns in one constraint of the model."
    freshness = config.get("freshness")
    after = freshness.get("build_after") if isinstance(freshness, dict) else None
    if isinstance(after, dict) and (after.get("count") is None) != (after.get("period") is None):
        yield "`build_after` needs both a `count` and a `period`."


def _incremental_faults(config: NodeConfig) -> Iterator[str]:
    if config.incremental_strategy == "microbatch":
        yield from _missing("A microbatch model", config, "event_time", "begin", "batch_size")
        yield from _not_among(config, "batch_size", SIZES)
        if not str(config.lookback).isdecimal():
            yield f"The config `lookback` must be a whole number, not '{config.lookback}'."
    if config.enforces_contract and config.on_schema_change not in ("append_new_columns", "fail"):
        yield "With a contract, an incremental model's `on_schema_change` must be append_new_columns or fail."


def _snapshot_faults(name: str, config: NodeConfig) -> Iterator[str]:
    needed = {"timestamp": "updated_at", "check": "check_cols"}.get(config.strategy, "strategy")
    yield from _missing(f"The snapshot '{name}'", config, "unique_key", needed)
    columns = config.check_cols
    is_list = isinstance(columns, list | tuple) and all(isinstance(column, str) for column in columns)
    if columns not in (None, "all") and not is_list:
        yield "`check_cols` must be a list of columns, or 'all'."
    if config.hard_deletes:
        yield from _not_among(config, "hard_deletes", ("ignore", "invalidate", "new_record"))
        if config.invalidate_hard_deletes is not None:
            yield "Set `hard_deletes` or `invalidate_hard_deletes`, not both."


def _missing(subject: str, config: NodeConfig, *keys: str) -> Iterator[str]:
    if missing := [f"`{key}`" for key in keys if not config.get(key)]:
        yield f"{subject} needs the config {' and '.join(missing)}."


def _not_among(config: NodeConfig, key: str, choices: Sequence[str]) -> Iterator[str]:
    if config[key] not in choices:
        yield f"The config `{key}` must be one of {', '.join(choices)}, not '{config[key]}'."
