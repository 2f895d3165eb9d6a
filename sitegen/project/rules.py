"""Combinations of config that cannot work, refused while parsing."""

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.templating.invocation import Invocation


def check_config(node: Node, invocation: Invocation) -> None:
    if cause := _fault(node, invocation):
        raise SitegenError(cause, node.original_file_path, node.line if node.line > 1 else None)


def _fault(node: Node, invocation: Invocation) -> str | None:
    config, warehouse = node.config, invocation.warehouse
    if unsupported := next(filter(config.get, warehouse.unsupported_configs), None):
        return f"The config `{unsupported}` is not supported on {warehouse.type}."
    if node.resource_type == "snapshot":
        return _snapshot_fault(node)
    if node.resource_type != "model":
        return None
    if node.language == "python" and node.materialized in ("view", "ephemeral"):
        return "A Python model must be a table, incremental or external."
    if node.materialized != "incremental":
        return None
    if config["incremental_strategy"] == "microbatch":
        missing = [key for key in ("event_time", "begin", "batch_size") if not config.get(key)]
        if missing:
            return f"A microbatch model needs the config {' and '.join(f'`{key}`' for key in missing)}."
    if config["contract"]["enforced"] and config["on_schema_change"] not in ("append_new_columns", "fail"):
        return "An incremental model with a contract needs `on_schema_change` to be 'append_new_columns' or 'fail'."
    return None


def _snapshot_fault(node: Node) -> str | None:
    config = node.config
    needed = {"timestamp": "updated_at", "check": "check_cols"}.get(config["strategy"], "strategy")
    if missing := [key for key in ("unique_key", needed) if not config.get(key)]:
        return f"The snapshot '{node.name}' needs the config {' and '.join(f'`{key}`' for key in missing)}."
    if isinstance(config["check_cols"], str) and config["check_cols"] != "all":
        return "`check_cols` must be a list of columns, or 'all'."
    if config.get("hard_deletes") and config.get("invalidate_hard_deletes") is not None:
        return "Set `hard_deletes` or `invalidate_hard_deletes`, not both."
    return None
