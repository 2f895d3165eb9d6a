"""Every config, property and hook that names a column."""

import re
from collections.abc import Iterator

from sitegen.catalog.readers.hooks import HookReader
from sitegen.catalog.readers.names import names_in
from sitegen.catalog.readers.uses import ConfigUse
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.typed_mapping import JsonObject


def _keys(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They decide which rows an incremental model or a snapshot keeps, or what a merge writes.
_CHOOSE_ROWS = _keys(
    """unique_key check_cols updated_at incremental_predicates predicates merge_update_columns
    merge_exclude_columns merge_on_using_columns merge_update_condition merge_insert_condition
    merge_update_set_expressions merge_clauses matched_condition not_matched_condition
    not_matched_by_source_condition"""
)
_NAME_COLUMNS = _CHOOSE_ROWS | _keys(
    """event_time column_types indexes index partition_by partitioned_by cluster_by clustered_by
    liquid_clustered_by zorder bucketed_by distributed_by sort dist sorted_by order_by primary_key
    sharding_key ttl"""
)
# Any config in none of these sets belongs to a warehouse or a custom materialization, and may name columns.
_NAME_NO_COLUMN = _keys(
    """enabled materialized database schema alias quoting meta tags group docs access contract persist_docs
    grants full_refresh incremental_strategy on_schema_change on_configuration_change batch_size begin
    lookback concurrent_batches packages delimiter quote_columns strategy hard_deletes target_schema
    target_database invalidate_hard_deletes dbt_valid_to_current snapshot_meta_column_names location format
    file_format external_location freshness loaded_at_field loaded_at_query pre-hook post-hook sql_header
    static_analysis labels query_tag snowflake_warehouse"""
)
_KEYED_BY_COLUMN = ("column_types", "merge_update_set_expressions")
_OPTIONS = _keys("type data_type granularity unique range name")  # inside `indexes` and `partition_by`
_FOLLOWS_SCHEMA = ("sync_all_columns", "append_new_columns")
_READS_ITSELF = re.compile(r"\{\{-?\s*this\b")


class ConfigReader:
    def __init__(self, manifest: Manifest, hooks: HookReader) -> None:
        self._manifest, self._hooks = manifest, hooks

    def uses(self, node: Node) -> Iterator[ConfigUse]:
        for setting, template in _scripts(node):
            yield from self._hooks.uses(node, setting, template)
        if node.resource_type == "operation":
            return
        yield from self._configs(node)
        yield from self._constraints(node)
        if node.materialized == "incremental":
            yield from self._incremental(node)
        if spine := node.details.time_spine:
            custom = spine.get("custom_granularities") or ()
            columns = [each.get("column_name") or each.get("name") for each in custom]
            yield self._own(node, "time_spine", [spine.get("standard_granularity_column"), columns])
        if isinstance(external := node.details.get("external"), dict):
            partitions = [
                p.get("name") if isinstance(p, dict) else p for p in external.get("partitions") or ()
            ]
            yield self._own(node, "external.partitions", partitions)

    def _own(self, node: Node, setting: str, value: object, is_certain: bool = True) -> ConfigUse:
        return ConfigUse(node.unique_id, setting, node.unique_id, self._names(value), is_certain)

    def _names(self, value: object) -> frozenset[str]:
        if isinstance(value, str):
            return frozenset([value.lower(), *names_in(value, self._manifest.adapter_type)])
        if isinstance(value, dict):
            value = [item for key, item in value.items() if key not in _OPTIONS]
        return frozenset().union(*map(self._names, value)) if isinstance(value, list | tuple) else frozenset()

    def _configs(self, node: Node) -> Iterator[ConfigUse]:
        node_id, keeps_rows = node.unique_id, node.materialized not in ("table", "view", "ephemeral")
        for key, value in node.config.items():
            if not value or key in _NAME_NO_COLUMN:
                continue
            if key in _KEYED_BY_COLUMN and isinstance(value, dict):
                value = [*value, *(() if key == "column_types" else value.values())]
            names = None if (key, value) == ("check_cols", "all") else self._names(value)
            reshapes = node_id if keeps_rows and key in _CHOOSE_ROWS else None
            yield ConfigUse(node_id, str(key), node_id, names, key in _NAME_COLUMNS, reshapes)

    def _constraints(self, node: Node) -> Iterator[ConfigUse]:
        if node.config.enforces_contract:
            declared = frozenset(name.strip('"`').lower() for name in node.columns)
            yield ConfigUse(node.unique_id, "contract", node.unique_id, declared)
        owned = [(each, each.get("columns")) for each in node.constraints]
        owned += [(each, column.name) for column in node.columns.values() for each in column.constraints]
        for constraint, columns in owned:
            is_foreign = constraint.get("type") == "foreign_key"
            yield self._own(node, "constraints", [columns, not is_foreign and constraint.get("expression")])
            if is_foreign:
                yield from self._hooks.uses(node, "constraints", _foreign_key_as_query(constraint))

    def _incremental(self, node: Node) -> Iterator[ConfigUse]:
        node_id = node.unique_id
        if node.config.on_schema_change not in _FOLLOWS_SCHEMA:  # the next run fails without any one column
            yield ConfigUse(node_id, "on_schema_change", node_id, None)
        # Lineage has no edges from a model to itself.
        branches = list(filter(_READS_ITSELF.search, node.incremental_branches))
        yield self._own(node, "is_incremental()", branches, is_certain=False)
        if node.config.incremental_strategy == "microbatch":  # each batch filters the parents
            yield ConfigUse(
                node_id, "event_time", node_id, self._names(node.config.event_time), True, node_id
            )
            for parent in filter(None, map(self._manifest.nodes.get, node.depends_on.nodes)):
                names = self._names(parent.config.event_time)
                yield ConfigUse(node_id, "incremental_strategy", parent.unique_id, names, True, node_id)


def _scripts(node: Node) -> Iterator[tuple[str, str]]:
    """Yield the node's SQL templates other than its own code, each as whole statements."""
    if node.resource_type == "operation":
        yield "on-run-start" if "on-run-start" in node.name else "on-run-end", node.raw_code
        return
    yield from (("pre-hook", hook["sql"]) for hook in node.config.pre_hooks)
    yield from (("post-hook", hook["sql"]) for hook in node.config.post_hooks)
    if node.config.sql_header:
        yield "sql_header", node.config.sql_header
    if node.loaded_at_query:
        yield "loaded_at_query", node.loaded_at_query
    if node.loaded_at_field:
        yield "loaded_at_field", f"select {node.loaded_at_field}\nfrom {{{{ this }}}}"
    if condition := (node.freshness or {}).get("filter"):
        yield "freshness.filter", f"select 1 from {{{{ this }}}} where {condition}"


def _foreign_key_as_query(constraint: JsonObject) -> str:
    """Either `to: ref('x')` with `to_columns`, or the older `expression: schema.x (id)`."""
    table = str(constraint.get("to") or constraint.get("expression") or "")
    if table.startswith(("ref(", "source(")):
        table = f"{{{{ {table} }}}}"
    return f"select {', '.join(map(str, constraint.get('to_columns') or ()))} from {table}"
