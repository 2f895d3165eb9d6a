"""A model written to a file, and a model that takes parameters, on the warehouses that declare them."""

from sitegen.manifest.config import as_list
from sitegen.runner.materializations.relations import own_relation, replace_relation, staged
from sitegen.templating.built_ins.external import external_file
from sitegen.templating.context import Context
from sitegen.warehouse.relation import Relation


def build_external(context: Context, sql: str) -> tuple[Relation, int | None]:
    session, file = context.session, external_file(context)
    target, old = own_relation(context, "view")
    with staged(context, target.incorporate(type="table"), sql) as rows:
        count, query = file.write(session, rows)
    replace_relation(
        context,
        target,
        old,
        lambda view: session.execute(context.call("create_view_as", view, query)).rows_affected,
    )
    return target, count


def build_table_function(context: Context, sql: str) -> tuple[None, None]:
    parameters = as_list(context.node.config.parameters)
    context.session.execute(context.warehouse.table_function_sql(context.resolve("this"), parameters, sql))
    return None, None
