"""DuckDB's own materializations: a model written to a file, and a model that takes parameters."""

from sitegen.runner.materializations.incremental import staged
from sitegen.runner.materializations.relations import own_relation, replace_relation
from sitegen.sqltext import as_list
from sitegen.templating.built_ins.external import external_file
from sitegen.templating.context import Context
from sitegen.warehouse.relation import Relation


def build_external(context: Context, sql: str) -> tuple[Relation, int | None]:
    session, file = context.session, external_file(context)
    target, old = own_relation(context, "view")
    with staged(context, target.incorporate(type="table"), sql) as rows:
        count: int = session.rows(f"select count(*) from {rows}")[0][0]
        # Only a lone Parquet file keeps its columns when it has no rows.
        keeps_columns = count or (file.format == "parquet" and not file.is_folder)
        columns = context.warehouse.columns(session, rows)
        nothing = (
            "select " + ", ".join(f"cast(null as {c.dtype}) as {c.quoted}" for c in columns) + " limit 0"
        )
        session.execute(file.copy_sql(rows.render()))
    query = file.read_sql() if keeps_columns else nothing
    replace_relation(
        context,
        target,
        old,
        lambda view: session.execute(context.call("create_view_as", view, query)).rows_affected,
    )
    return target, count


def build_table_function(context: Context, sql: str) -> tuple[None, None]:
    parameters = ", ".join(as_list(context.node.config.get("parameters")))
    context.session.execute(
        f"create or replace function {context.resolve('this')}({parameters}) as table (\n{sql}\n)"
    )
    return None, None
