"""The SQL that brings new rows into an incremental model. Aliases are dbt's, since predicates use them."""

from collections.abc import Mapping, Sequence
from typing import Any

from sitegen.errors import SitegenError
from sitegen.manifest.config import Names, as_list
from sitegen.templating.built_ins.merge_clauses import DESTINATION, SOURCE, all_of, when_clauses
from sitegen.templating.built_ins.relations import with_header
from sitegen.templating.context import Context
from sitegen.templating.references import batch_condition
from sitegen.warehouse.column import Column
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.row_changes import Replacement, insert_sql

Arguments = Mapping[str, Any]
_TARGET_ALIASES = ("DBT_INCREMENTAL_TARGET", "DBT_INTERNAL_TARGET", DESTINATION)


def should_full_refresh(context: Context) -> bool:
    if context.invocation.flags.get("full_refresh"):
        context.invocation.mark_uncacheable()  # SQL that asks is not the same without the flag
    return context.invocation.setting(context.node, "full_refresh")


def is_incremental(context: Context) -> bool:
    context.record.asked_if_incremental = True
    if context.is_parsing or context.node.materialized != "incremental":
        return False
    pretended = context.overrides.incremental
    context.record.was_incremental = can_add_to_table(context) if pretended is None else pretended
    return context.record.was_incremental


def can_add_to_table(context: Context) -> bool:
    runtime, session = context.runtime, context.session
    existing = runtime.database.find(session, context.warehouse.relation_of(context.node))
    return existing is not None and existing.is_table and not context.call("should_full_refresh")


def _match(context: Context, unique_key: Names) -> str:
    left, right = ([f"{side}.{key}" for key in as_list(unique_key)] for side in (SOURCE, DESTINATION))
    return context.warehouse.keys_match(left, right)


def _set_up_again(context: Context, target: Relation, sql: str) -> str:
    """Where there are no sessions, predicates and `partitions` need the header and variables once more."""
    if context.warehouse.has_sessions:
        return sql
    return context.warehouse.declarations_sql(target, context.node.config, sql) + with_header(context, sql)


def _replacement(target: Relation, source: object, columns: Sequence[Column], given: Names) -> Replacement:
    predicates = as_list(given)
    # Predicates name the table either in full or by one of dbt's aliases.
    alias = next((name for name in _TARGET_ALIASES if name in str(predicates).upper()), "")
    return Replacement(target=target, alias=alias, rows=source, columns=columns, predicates=predicates)


def get_insert_into_sql(
    context: Context, target_relation: Relation, temp_relation: object, dest_columns: Sequence[Column]
) -> str:
    return insert_sql(target_relation, temp_relation, dest_columns)


def get_delete_insert_merge_sql(
    context: Context,
    target: Relation,
    source: Relation,
    unique_key: Names,
    dest_columns: Sequence[Column],
    incremental_predicates: Names = None,
) -> str:
    if not unique_key:
        return insert_sql(target, source, dest_columns)
    change = _replacement(target, source, dest_columns, incremental_predicates)
    return context.warehouse.replace_keys_sql(change, unique_key)


def get_merge_update_columns(
    context: Context,
    merge_update_columns: Names,
    merge_exclude_columns: Names,
    dest_columns: Sequence[Column],
) -> list[str]:
    if merge_update_columns and merge_exclude_columns:
        raise SitegenError("Set `merge_update_columns` or `merge_exclude_columns`, not both.")
    excluded = {name.lower() for name in as_list(merge_exclude_columns)}
    return as_list(merge_update_columns) or [c.quoted for c in dest_columns if c.name.lower() not in excluded]


def get_merge_sql(
    context: Context,
    target: Relation,
    source: Relation,
    unique_key: Names,
    dest_columns: Sequence[Column],
    incremental_predicates: Names = None,
) -> str:
    config = context.node.config
    unique_key = config.merge_on_using_columns or unique_key
    if not (unique_key or config.merge_insert_condition or config.merge_clauses):
        return get_insert_into_sql(context, target, source, dest_columns)
    match = _match(context, unique_key) if unique_key else "false"
    filters = context.warehouse.required_filters(DESTINATION, config)
    lines = [
        f"merge into {target} as {DESTINATION}",
        f"using {source} as {SOURCE}",
        f"on {all_of([match, *as_list(incremental_predicates), *filters])}",
        *when_clauses(context, dest_columns, can_match=bool(unique_key)),
    ]
    return _set_up_again(context, target, "\n".join(lines))


def _in_order(arg_dict: Arguments) -> list[Any]:
    names = ("target_relation", "temp_relation", "unique_key", "dest_columns", "incremental_predicates")
    return [arg_dict.get(name) for name in names]


def get_incremental_default_sql(context: Context, arg_dict: Arguments) -> object:
    strategy = context.warehouse.default_incremental_strategy(context.node.config)
    if strategy == "append" and arg_dict.get("unique_key"):
        context.invocation.progress.warn(
            f"{context.node.name}: its `unique_key` has no effect, since {context.warehouse.type} appends by "
            "default, as under dbt. Set `incremental_strategy` to merge or delete+insert."
        )
    return context.resolve("adapter").get_incremental_strategy_macro(None, strategy)(arg_dict)


def get_incremental_append_sql(context: Context, arg_dict: Arguments) -> object:
    target, source, _, columns, _ = _in_order(arg_dict)
    return context.call("get_insert_into_sql", target, source, columns)


def get_incremental_delete_insert_sql(context: Context, arg_dict: Arguments) -> object:
    return context.call("get_delete_insert_merge_sql", *_in_order(arg_dict))


def get_incremental_merge_sql(context: Context, arg_dict: Arguments) -> object:
    return context.call("get_merge_sql", *_in_order(arg_dict))


def get_incremental_insert_overwrite_sql(context: Context, arg_dict: Arguments) -> str:
    target, source, _, columns, _ = _in_order(arg_dict)
    sql = context.warehouse.overwrite_sql(context.session, target, source, columns, context.node.config)
    return _set_up_again(context, target, sql)


def get_incremental_microbatch_sql(context: Context, arg_dict: Arguments) -> object:
    target, source, unique_key, columns, predicates = _in_order(arg_dict)
    if unique_key and context.warehouse.merges_batches:
        return context.call("get_incremental_merge_sql", arg_dict)
    warehouse, config = context.warehouse, context.node.config
    in_batch = batch_condition(context, str(config.event_time))
    if str(config.event_time).strip('"`').lower() in (column.name.lower() for column in columns):
        _warn_of_rows_outside(context, source, in_batch)
    rows = source if warehouse.inserts_outside_batch else f"{source} where {in_batch}"
    change = _replacement(target, rows, columns, predicates)
    return _set_up_again(
        context, target, warehouse.replace_batch_sql(context.session, change, in_batch, config)
    )


def _warn_of_rows_outside(context: Context, rows: Relation, in_batch: str) -> None:
    if context.session.rows(f"select 1 from {rows} where not coalesce({in_batch}, false) limit 1"):
        are_inserted = context.warehouse.inserts_outside_batch
        outcome = "inserted, and running that batch again repeats them" if are_inserted else "left out"
        cause = (
            f"A batch gave rows whose `{context.node.config.event_time}` is null or outside it. "
            f"They are {outcome}."
        )
        hint = "Give the model's parents an `event_time` that agrees with its own."
        context.invocation.progress.warn(str(SitegenError(cause, context.node.original_file_path, hint=hint)))


MACROS = (
    should_full_refresh,
    is_incremental,
    get_insert_into_sql,
    get_delete_insert_merge_sql,
    get_merge_update_columns,
    get_merge_sql,
    get_incremental_default_sql,
    get_incremental_append_sql,
    get_incremental_delete_insert_sql,
    get_incremental_merge_sql,
    get_incremental_insert_overwrite_sql,
    get_incremental_microbatch_sql,
)
