"""The incremental materialization: adding new rows to a model's table."""

from contextlib import nullcontext

from sitegen.errors import SitegenError, did_you_mean
from sitegen.runner.materializations.relations import own_relation, rebuild, staged
from sitegen.templating.built_ins.incremental import can_add_to_table
from sitegen.templating.built_ins.relations import ProjectViews
from sitegen.templating.built_ins.schema_changes import POLICIES
from sitegen.templating.context import Context
from sitegen.warehouse.relation import Relation


def _schema_policy(context: Context) -> str:
    """The model's `on_schema_change`. An unknown value gives a warning, and the default."""
    given = context.node.config.on_schema_change
    policy: str = context.call("incremental_validate_on_schema_change", given)
    if given and policy != given:
        cause = f"`on_schema_change` has no choice '{given}', so it is taken as '{policy}'."
        warning = SitegenError(
            cause, context.node.original_file_path, hint=did_you_mean(str(given), POLICIES)
        )
        context.invocation.progress.warn(str(warning))
    return policy


def adds_to_table(context: Context) -> bool:
    """Whether this run adds to the existing table. A microbatch run decides that for each of its batches."""
    decided = context.overrides.incremental
    return can_add_to_table(context) if decided is None else decided


def build_incremental(context: Context, sql: str) -> tuple[Relation, int | None]:
    config, session, adapter = context.node.config, context.session, context.resolve("adapter")
    strategy = adapter.get_incremental_strategy_macro(None, config.incremental_strategy or "default")
    if not adds_to_table(context):
        return rebuild(context, sql, "table")
    warehouse = context.warehouse
    target, _ = own_relation(context, "table")
    warehouse.take_turn(session, target)  # two runs that both miss a row would both add it
    with staged(context, target, sql) as new_rows:
        session.begin_for_ddl()
        if not config.enforces_contract:  # which says what the types are
            adapter.expand_target_column_types(new_rows, target)
        columns = context.call("process_schema_changes", _schema_policy(context), new_rows, target)
        arguments = {
            "target_relation": target,
            "temp_relation": new_rows,
            "unique_key": config.unique_key,
            "dest_columns": columns or warehouse.columns(session, target),
            "incremental_predicates": config.predicates or config.incremental_predicates,
        }
        reinserts = config.unique_key and warehouse.incremental_strategy(config) == "delete+insert"
        with warehouse.reinserting(session, target, ProjectViews(context)) if reinserts else nullcontext():
            return target, warehouse.change_rows(session, strategy(arguments)).rows_affected
