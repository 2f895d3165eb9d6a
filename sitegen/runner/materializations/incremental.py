"""Adding to an incremental model's table."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sitegen.errors import SitegenError, did_you_mean
from sitegen.runner.materializations.relations import create_from_query, own_relation, rebuild
from sitegen.templating.built_ins.incremental import can_add_to_table
from sitegen.templating.built_ins.schema_changes import POLICIES
from sitegen.templating.context import Context
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.relation import Relation


@contextmanager
def staged(context: Context, beside: Relation, sql: str) -> Iterator[Relation]:
    """A query's rows in a temporary table."""
    warehouse, session = context.warehouse, context.session
    table: Relation = context.call("make_temp_relation", beside)
    create_from_query(context, table, sql, temporary=True)
    try:
        yield table
    except SitegenError:
        session.rollback()
        with suppress(DatabaseError):  # it goes by itself in the end
            session.execute(warehouse.drop_sql(table))
        raise
    session.execute(warehouse.drop_sql(table))


def _schema_policy(context: Context) -> str:
    given = context.node.config["on_schema_change"]
    policy: str = context.call("incremental_validate_on_schema_change", given)
    if given and policy != given:
        cause = f"`on_schema_change` has no choice '{given}', so it is taken as '{policy}'."
        warning = SitegenError(
            cause, context.node.original_file_path, hint=did_you_mean(str(given), POLICIES)
        )
        context.invocation.progress.warn(str(warning))
    return policy


def build_incremental(context: Context, sql: str) -> tuple[Relation, int | None]:
    config, session, adapter = context.node.config, context.session, context.resolve("adapter")
    strategy = adapter.get_incremental_strategy_macro(None, config["incremental_strategy"] or "default")
    pretended = context.overrides.incremental
    if not (can_add_to_table(context) if pretended is None else pretended):
        return rebuild(context, sql, "table")
    target, _ = own_relation(context, "table")
    with staged(context, target, sql) as new_rows:
        session.begin_for_ddl()
        adapter.expand_target_column_types(new_rows, target)
        columns = context.call("process_schema_changes", _schema_policy(context), new_rows, target)
        arguments = {
            "target_relation": target,
            "temp_relation": new_rows,
            "unique_key": config["unique_key"],
            "dest_columns": columns or context.warehouse.columns(session, target),
            "incremental_predicates": config.get("predicates") or config.get("incremental_predicates"),
        }
        return target, context.warehouse.change_rows(session, strategy(arguments)).rows_affected
