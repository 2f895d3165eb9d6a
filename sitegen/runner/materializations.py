"""Building one model, seed or snapshot, with its hooks, grants and comments."""

from collections.abc import Callable, Mapping
from functools import partial

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.nodes import Macro
from sitegen.runner.external import build_external, build_table_function
from sitegen.runner.incremental import build_incremental
from sitegen.runner.relations import rebuild
from sitegen.runner.seeds import build_seed
from sitegen.runner.snapshots import build_snapshot
from sitegen.sqltext import is_blank
from sitegen.templating.context import Context
from sitegen.warehouse.relation import Relation

Build = Callable[[Context, str], tuple[Relation | None, int | None]]  # what it built, and the rows written


_EVERYWHERE: Mapping[str, Build] = {
    "view": partial(rebuild, kind="view"),
    "table": partial(rebuild, kind="table"),
    "incremental": build_incremental,
    "seed": build_seed,
    "snapshot": build_snapshot,
}
_WHERE_DECLARED: Mapping[str, Build] = {
    "materialized_view": partial(rebuild, kind="materialized_view"),
    "external": build_external,
    "table_function": build_table_function,
}
REBUILDABLE = frozenset({"view", "table", "seed", *_WHERE_DECLARED})


def custom_materialization(context: Context) -> Macro | None:
    name = context.node.materialized
    is_built_in = name in _EVERYWHERE or name in context.warehouse.materializations
    return context.invocation.macros.materialization(name, is_built_in)


def materialize(context: Context, sql: str) -> int | None:
    """Gives the number of rows written, where that is known."""
    node, (runtime, session) = context.node, context.live
    if node.resource_type != "seed" and is_blank(sql):
        raise SitegenError("The model holds no SQL.")
    with context.warehouse.configured(session, node.config):
        if macro := custom_materialization(context):
            return _run_custom(context, macro)
        build, config = _built_in(context), node.config
        if config["pre-hook"]:
            context.call("run_hooks", config["pre-hook"], inside_transaction=False)
            context.call("run_hooks", config["pre-hook"], inside_transaction=True)
        # A lone statement is atomic already, and cheaper without a transaction around it.
        if any(config.get(key) for key in ("post-hook", "grants", "persist_docs", "indexes")):
            session.begin_for_ddl()
        old = (
            runtime.database.find(session, context.warehouse.relation_of(node)) if config["grants"] else None
        )
        relation, rows = build(context, sql)
        if relation and config["grants"]:
            revoke = context.call("should_revoke", old, _was_replaced(context))
            context.call("apply_grants", relation, config["grants"], should_revoke=revoke)
        if relation and config["persist_docs"]:
            context.call("persist_docs", relation, context.resolve("model"))
        if config["post-hook"]:
            context.call("run_hooks", config["post-hook"], inside_transaction=True)
        session.commit()
        if relation:
            runtime.database.record(relation)
        if config["post-hook"]:
            context.call("run_hooks", config["post-hook"], inside_transaction=False)
    return rows


def _was_replaced(context: Context) -> bool:
    """Seeds count as kept, as in dbt, which empties and refills them."""
    name = context.node.materialized
    return name in ("view", "table", "materialized_view") or (
        name != "snapshot" and context.call("should_full_refresh")
    )


def _built_in(context: Context) -> Build:
    name, warehouse = context.node.materialized, context.warehouse
    available = {**_EVERYWHERE, **{kind: _WHERE_DECLARED[kind] for kind in warehouse.materializations}}
    if name not in available:
        cause = f"There is no materialization called '{name}' for {warehouse.type}."
        raise SitegenError(cause, hint=did_you_mean(name, [*available, "ephemeral"]))
    return available[name]


def _run_custom(context: Context, macro: Macro) -> int | None:
    runtime, session = context.live
    returned = context.bind(macro)()
    relations = returned.get("relations") if isinstance(returned, dict) else None
    if not isinstance(relations, list) or not all(isinstance(each, Relation) for each in relations):
        cause = "A materialization must end with return({'relations': [...]})."
        raise SitegenError(cause, macro.original_file_path, macro.line)
    session.commit()
    for relation in relations:
        runtime.database.record(relation)
    main = context.results.get("main")
    return getattr(main and main.response, "rows_affected", None)
