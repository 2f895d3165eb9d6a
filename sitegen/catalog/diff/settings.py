"""Settings with which a model is sure not to build."""

from sitegen.catalog.diff.baseline import NodeState, key_of
from sitegen.catalog.diff.jinja_source import SourceCode
from sitegen.manifest.config import as_list
from sitegen.manifest.nodes import Node
from sitegen.phrases import phrase

# Other adapters have materializations and strategies of their own.
_FULLY_KNOWN = ("duckdb", "postgres", "snowflake", "bigquery")
_MATERIALIZATIONS = (
    *("view", "table", "incremental", "ephemeral"),
    *("materialized_view", "dynamic_table", "external", "table_function"),
)
_STRATEGIES = (None, "default", "append", "delete+insert", "merge", "insert_overwrite", "microbatch")
_NAME_COLUMNS = ("unique_key", "updated_at", "merge_update_columns")


def broken_setting(
    node: Node, old: NodeState | None, new: NodeState, source: SourceCode, adapter_type: str
) -> str | None:
    """Return what is wrong with a setting that is new or changed."""

    def is_changed(key: str) -> bool:
        return (
            old is None
            or old.materialized != new.materialized
            or old.settings.get(key) != new.settings.get(key)
        )

    if node.resource_type not in ("model", "snapshot") or node.fault or node.environment_keys or new.hidden:
        return None
    if node.resource_type == "model" and adapter_type in _FULLY_KNOWN and not source.materialization(node):
        if node.materialized not in _MATERIALIZATIONS and is_changed("materialization"):
            return phrase("no_such_setting", setting="materialized", value=node.materialized)
        strategy = node.config.incremental_strategy or None
        if (
            node.materialized == "incremental"
            and strategy not in _STRATEGIES
            and is_changed("incremental_strategy")
        ):
            return phrase("no_such_setting", setting="incremental_strategy", value=str(strategy))
    is_appended = node.config.incremental_strategy in ("append", "insert_overwrite", "microbatch")
    if node.materialized in ("incremental", "snapshot") and new.all_columns and not is_appended:
        keys = {column.key for column in new.columns}
        for setting in filter(is_changed, _NAME_COLUMNS):
            for name in as_list(node.config.get(setting)):
                if (
                    name.isidentifier()
                    and key_of(name) not in keys
                    and not name.lower().startswith("current_")
                ):
                    return phrase("setting_names_no_column", setting=setting, name=name)
    return None
