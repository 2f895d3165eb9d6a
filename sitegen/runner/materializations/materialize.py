"""Building one model, seed or snapshot, with its hooks, grants and comments."""

from collections.abc import Callable, Mapping
from functools import partial

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.nodes import Macro
from sitegen.runner.materializations.custom import refuse_ignored_overrides, run_custom
from sitegen.runner.materializations.external import build_external, build_table_function
from sitegen.runner.materializations.functions import build_function
from sitegen.runner.materializations.incremental import build_incremental
from sitegen.runner.materializations.relations import drop_leftovers, rebuild
from sitegen.runner.materializations.seeds import build_seed
from sitegen.runner.materializations.snapshots import build_snapshot
from sitegen.runner.materializations.source_guard import refuse_replacing_a_source
from sitegen.sqltext import is_blank
from sitegen.templating.built_ins.query_tags import configured
from sitegen.templating.context import Context
from sitegen.templating.statements import store_raw_result
from sitegen.warehouse.relation import Relation

Build = Callable[[Context, str], tuple[Relation | None, int | None]]  # the relation built, and its rows

_ON_EVERY_WAREHOUSE: Mapping[str, Build] = {
    "view": partial(rebuild, kind="view"),
    "table": partial(rebuild, kind="table"),
    "incremental": build_incremental,
    "seed": build_seed,
    "snapshot": build_snapshot,
    "function": build_function,
}
# Available where `Warehouse.materializations` lists them.
_OPTIONAL: Mapping[str, Build] = {
    "materialized_view": partial(rebuild, kind="materialized_view"),
    "external": build_external,
    "table_function": build_table_function,
}


def custom_materialization(context: Context) -> Macro | None:
    """The project's or a package's macro for the node's materialization, if there is one."""
    name = context.node.materialized
    is_built_in = name in _ON_EVERY_WAREHOUSE or name in context.warehouse.materializations
    return context.invocation.materialization(name, is_built_in)


def materialize(context: Context, sql: str) -> int | None:
    """Build the node, and return the number of rows written if that is known."""
    node, warehouse = context.node, context.warehouse
    if node.resource_type != "seed" and is_blank(sql, warehouse.type):
        raise SitegenError("The model holds no SQL.")
    refuse_replacing_a_source(context, node.materialized)
    available = [*_ON_EVERY_WAREHOUSE, *warehouse.materializations]
    with configured(context):
        if macro := custom_materialization(context):
            built_ins = {name: partial(_build_for_macro, context, name) for name in available}
            with context.session.building(all_or_nothing=False):
                main = run_custom(context, macro, built_ins)
            return getattr(main and main.response, "rows_affected", None)
        if node.materialized not in available:
            cause = f"There is no materialization called '{node.materialized}' for {warehouse.type}."
            raise SitegenError(cause, hint=did_you_mean(node.materialized, [*available, "ephemeral"]))
        return _build(context, node.materialized, sql)[1]


def _build_for_macro(context: Context, name: str) -> Relation | None:
    """Run a built-in materialization that a custom one calls."""
    refuse_replacing_a_source(context, name)
    relation, rows = _build(context, name, context.names.get("sql", ""))
    store_raw_result(context, "main", rows_affected=rows)
    return relation


def _build(context: Context, name: str, sql: str) -> tuple[Relation | None, int | None]:
    config, runtime, session = context.node.config, context.runtime, context.session
    refuse_ignored_overrides(context, name)
    drop_leftovers(context, runtime.relation_of(context.node))
    if config.pre_hooks:
        context.call("run_hooks", config.pre_hooks, inside_transaction=False)
        context.call("run_hooks", config.pre_hooks, inside_transaction=True)
    # Before the transaction, whose view of the database would otherwise be fixed this early.
    old = runtime.database.find(session, runtime.relation_of(context.node))
    # A lone statement is atomic already, and cheaper without a transaction around it.
    if config.post_hooks or config.grants or config.persist_docs or config.indexes:
        session.begin_for_ddl()
    with session.building():
        relation, rows = (_ON_EVERY_WAREHOUSE.get(name) or _OPTIONAL[name])(context, sql)
    if relation and config.grants:
        revoke = context.call("should_revoke", old, _was_replaced(context, name))
        context.call("apply_grants", relation, config.grants, should_revoke=revoke)
    if relation and config.persist_docs:
        context.call("persist_docs", relation, context.resolve("model"))
    if config.post_hooks:
        if context.warehouse.autocommits and context.warehouse.has_transactional_ddl:
            session.commit()
        context.call("run_hooks", config.post_hooks, inside_transaction=True)
    session.commit()
    if relation:
        runtime.database.record(relation)
    if config.post_hooks:
        context.call("run_hooks", config.post_hooks, inside_transaction=False)
    return relation, rows


def _was_replaced(context: Context, name: str) -> bool:
    """Whether grants are handled as for a new relation. Seeds and materialized views keep theirs."""
    return name in ("view", "table") or (name != "snapshot" and context.call("should_full_refresh"))
