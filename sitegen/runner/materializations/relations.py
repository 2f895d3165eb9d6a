"""Replacing a relation so that a failure leaves the old one whole."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial

from sitegen.errors import SitegenError
from sitegen.templating.built_ins import contracts
from sitegen.templating.built_ins.relations import ProjectViews
from sitegen.templating.context import Context
from sitegen.warehouse.base import kind_of
from sitegen.warehouse.connection import ConnectionLost, DatabaseError
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.staging_names import BACKUP, STAGING, is_abandoned, marked

Create = Callable[[Relation], int | None]  # builds the given relation and returns its row count


def own_relation(context: Context, kind: str) -> tuple[Relation, Relation | None]:
    """The relation to build, and the existing relation of that name, if there is one."""
    runtime, session = context.runtime, context.session
    target = context.warehouse.relation_of(context.node).incorporate(type=kind)
    limit = context.warehouse.max_identifier_length
    if limit and len(context.node.alias.encode()) > limit:
        cause = f"The name '{context.node.alias}' is longer than the database's limit of {limit} bytes."
        raise SitegenError(cause, hint="Give it a shorter `alias`.")
    return target, runtime.database.find(session, target)


def drop_leftovers(context: Context, target: Relation) -> None:
    """Drop the staging and backup relations that an interrupted build left behind."""
    warehouse, database, session = context.warehouse, context.runtime.database, context.session
    if not warehouse.has_transactional_ddl:
        name, beside = warehouse.stored_name(target)[2], database.relations_in(session, target)
        found = [each for each in beside if is_abandoned(str(each.identifier), name)]
    elif context.node.resource_type == "model":  # only dbt commits a relation under these names
        named = (database.find(session, warehouse.suffixed(target, each)) for each in (STAGING, BACKUP))
        found = list(filter(None, named))
    else:
        return
    if database.find(session, target):  # otherwise they may hold its only rows
        for relation in found:
            with suppress(DatabaseError):  # something else reads it
                _drop(context, relation)


def _drop(context: Context, relation: Relation) -> None:
    context.session.execute(context.warehouse.drop_sql(relation))
    context.runtime.database.forget(relation)


def replace_relation(context: Context, target: Relation, old: Relation | None, create: Create) -> int | None:
    """Build `target` in the place of `old`, and return the row count."""
    warehouse, session = context.warehouse, context.session
    with warehouse.replacing(session, old, ProjectViews(context)) if old else nullcontext():
        placement = warehouse.placement(session, old, target, context.node.config, _takes_steps(context))
        if placement == "keep_old":
            return None
        if placement == "swap":
            return _build_and_swap(context, target, old, create)
        if old and placement == "drop_first":
            _drop(context, old)
        rows = create(target)
    _create_indexes(context, target)
    return rows


def _build_and_swap(context: Context, target: Relation, old: Relation | None, create: Create) -> int | None:
    """Build under a staging name, and swap that with `old` only once it is complete."""
    warehouse, runtime, session = context.warehouse, context.runtime, context.session
    session.begin_for_ddl()
    staging = warehouse.suffixed(target, STAGING if warehouse.has_transactional_ddl else marked(STAGING))
    if left_over := runtime.database.find(session, staging):
        _drop(context, left_over)
    if old and contracts.is_enforced(context) and (names := contracts.constraint_names(context.node)):
        warehouse.free_constraint_names(session, old, names)
    try:
        rows = create(staging)
    except SitegenError:
        if not warehouse.has_transactional_ddl:  # it may have been created, and then not filled
            with session.cleaning_up():
                session.execute(warehouse.drop_sql(staging))
        raise
    if old and not warehouse.can_swap(staging, old):
        session.execute(warehouse.drop_sql(staging))  # it only proved that the query works
        session.execute(warehouse.drop_sql(old))
        return create(target)
    if warehouse.can_rename_indexed_tables:  # so that readers do not wait while indexes are built
        _create_indexes(context, staging)
    if old:
        _swap(context, staging, old, target)
    else:
        session.execute(warehouse.rename_sql(staging, target))
    if not warehouse.can_rename_indexed_tables:
        _create_indexes(context, target)
    return rows


def _swap(context: Context, staging: Relation, old: Relation, target: Relation) -> None:
    warehouse, session = context.warehouse, context.session
    try:
        warehouse.swap(session, staging, old, target, ProjectViews(context))
    except DatabaseError as error:
        if not (warehouse.has_transactional_ddl or isinstance(error, ConnectionLost)):
            with session.cleaning_up():
                if warehouse.columns(session, target):
                    session.execute(warehouse.drop_sql(staging))
                else:
                    error.hint = f"{target} is now missing. What was built for it is in {staging}."
        raise


def _create_indexes(context: Context, relation: Relation) -> None:
    if not relation.is_view:
        context.call("create_indexes", relation)


def _takes_steps(context: Context) -> bool:
    """Whether the relation may be created empty and then filled."""
    if contracts.is_enforced(context):
        # A foreign key would keep a staging table from being renamed.
        return not (
            "foreign_key" in context.warehouse.constraint_types and contracts.has_foreign_key(context.node)
        )
    macros = ("create_table_as", "get_create_table_as_sql", "create_view_as", "get_create_view_as_sql")
    return any(map(context.is_overridden, macros))


def create_from_query(context: Context, relation: Relation, sql: str, temporary: bool = False) -> int | None:
    session = context.session
    if context.node.language == "python":
        from sitegen.runner.materializations.python_models import run_python_model

        run_python_model(context, relation, temporary)
        return None
    if not relation.is_table:
        return session.execute(context.call("get_create_view_as_sql", relation, sql)).rows_affected
    if contracts.is_enforced(context):
        session.begin_for_ddl()
    return session.execute(context.call("get_create_table_as_sql", temporary, relation, sql)).rows_affected


@contextmanager
def temporary_table(
    context: Context, beside: Relation, create: Callable[[Relation], object]
) -> Iterator[Relation]:
    """A temporary table, named after `beside`, that lasts until the block ends."""
    warehouse, session = context.warehouse, context.session
    table: Relation = context.call("make_temp_relation", beside)
    create(table)
    try:
        yield table
    except SitegenError:
        with session.cleaning_up():
            session.execute(warehouse.drop_sql(table))
        raise
    # With no transaction the work is done by now, and must not be reported as failed and done again.
    with nullcontext() if warehouse.has_transactional_ddl else suppress(DatabaseError):
        session.execute(warehouse.drop_sql(table))


def staged(context: Context, beside: Relation, sql: str) -> AbstractContextManager[Relation]:
    """A query's rows in a temporary table."""
    return temporary_table(
        context, beside, lambda table: create_from_query(context, table, sql, temporary=True)
    )


def keeping_access(context: Context, target: Relation, old: Relation | None) -> AbstractContextManager[None]:
    """For a seed or a materialized view, which dbt replaces only on a full refresh."""
    if old and old.type == target.type and not context.call("should_full_refresh"):
        return context.warehouse.keeping_access(context.session, old)
    return nullcontext()


def _check_may_become_view(context: Context, old: Relation) -> None:
    holds_failures = context.node.resource_type == "test"
    if not (context.warehouse.drops_table_for_view or holds_failures or context.call("should_full_refresh")):
        raise SitegenError(
            f"{old} exists as a {kind_of(old)}, and making it a view would drop its rows.",
            hint="Run with --full-refresh to drop it.",
        )


def rebuild(context: Context, sql: str, kind: str) -> tuple[Relation, int | None]:
    """Replace the node's relation with a new table or view of the query."""
    target, old = own_relation(context, kind)
    if old and target.is_view and not old.is_view:
        _check_may_become_view(context, old)
    with keeping_access(context, target, old) if target.is_materialized_view else nullcontext():
        return target, replace_relation(context, target, old, partial(create_from_query, context, sql=sql))
