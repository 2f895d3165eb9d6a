"""How a snapshot tells that a row has changed. A project can add `snapshot_<name>_strategy` macros."""

from collections.abc import Mapping

from sitegen.manifest.config import as_list
from sitegen.templating.context import Context

_META_COLUMNS = ("dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to", "dbt_is_deleted")


def meta_columns(context: Context) -> dict[str, str]:
    renamed = context.node.config.snapshot_meta_column_names
    return {name: renamed.get(name) or name for name in _META_COLUMNS}


def get_snapshot_table_column_names(context: Context) -> dict[str, str]:
    return meta_columns(context)


def _strategy(context: Context, updated_at: str, row_changed: str) -> dict[str, object]:
    config = context.node.config
    hard_deletes = context.resolve("adapter").get_hard_deletes_behavior(config)
    return {
        "unique_key": config.unique_key,
        "updated_at": updated_at,
        "row_changed": row_changed,
        "scd_id": context.call("snapshot_hash_arguments", [*as_list(config.unique_key), updated_at]),
        "hard_deletes": hard_deletes,
        "invalidate_hard_deletes": hard_deletes == "invalidate",
    }


def snapshot_timestamp_strategy(
    context: Context,
    node: object,
    snapshotted_rel: str,
    current_rel: str,
    model_config: object,
    target_exists: bool,
) -> dict[str, object]:
    updated_at, meta = context.node.config.updated_at, meta_columns(context)
    # A version can start later than its row was updated, if the row came back after being deleted.
    times = (meta["dbt_valid_from"], meta["dbt_updated_at"])
    is_newer = " or ".join(f"{snapshotted_rel}.{time} < {current_rel}.{updated_at}" for time in times)
    return _strategy(context, updated_at, f"({is_newer})")


def snapshot_check_strategy(
    context: Context,
    node: Mapping[str, object],
    snapshotted_rel: str,
    current_rel: str,
    model_config: object,
    target_exists: bool,
) -> dict[str, object]:
    config, warehouse = context.node.config, context.warehouse
    row_changed = "true"  # kept if a checked column is new, so that every row gets a new version
    if target_exists:
        listed = "*" if config.check_cols == "all" else ", ".join(as_list(config.check_cols))
        checked = context.call(
            "get_columns_in_query", f"select {listed} from (\n{node['compiled_code']}\n) as checked"
        )
        stored = {
            warehouse.fold_column(c.name) for c in warehouse.columns(context.session, context.resolve("this"))
        }
        if all(warehouse.fold_column(name) in stored for name in checked):
            same = (
                warehouse.null_safe_equals(f"{snapshotted_rel}.{n}", f"{current_rel}.{n}")
                for n in map(warehouse.quote, checked)
            )
            row_changed = f"not ({' and '.join(same)})"
    return _strategy(context, config.updated_at or context.call("snapshot_get_time"), row_changed)


MACROS = (get_snapshot_table_column_names, snapshot_timestamp_strategy, snapshot_check_strategy)
