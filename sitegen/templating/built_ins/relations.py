"""Creating, changing and dropping relations: the pieces that materializations are made of."""

import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sitegen.errors import SitegenError
from sitegen.manifest.config import as_list
from sitegen.templating.built_ins import contracts
from sitegen.templating.context import Context
from sitegen.templating.statements import send
from sitegen.warehouse.column import Column
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session
from sitegen.warehouse.staging_names import BACKUP, STAGING, marked


def _run(context: Context, sql: str) -> str:
    if not context.is_parsing:
        send(context, sql, auto_begin=False, fetch=False)
    return ""


class ProjectViews:
    """The project's relations, for a warehouse that must drop dependent views to alter a table."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def __contains__(self, view: Relation) -> bool:
        warehouse, alias = self._context.warehouse, str(view.identifier).strip('"`').casefold()
        nodes = self._context.runtime.nodes_by_alias.get(alias, ())
        own = [warehouse.relation_of(node) for node in nodes if node.resource_type != "source"]
        if (model := self._context.node).pointer_alias:
            own.append(warehouse.relation_of(model).incorporate({"identifier": model.pointer_alias}))
        return warehouse.stored_name(view) in map(warehouse.stored_name, own)

    def report_dropped(self, view: Relation, reason: str) -> None:
        self._context.runtime.database.forget(view)
        self._context.invocation.progress.warn(
            f"{view} was dropped until its model runs again, since {self._context.node.name} "
            f"has changed under it: {reason}"
        )


@contextmanager
def _altering(context: Context, relation: Relation) -> Iterator[Session]:
    session = context.session
    with context.warehouse.altering(session, relation, ProjectViews(context)):
        yield session


def with_header(context: Context, sql: str) -> str:
    header = context.node.config.sql_header
    return f"{header}\n{sql}" if header else sql


def create_table_as(
    context: Context, temporary: bool, relation: Relation, compiled_code: str, language: str = "sql"
) -> str:
    if language != "sql":
        raise SitegenError("A custom materialization can only build SQL models.")
    warehouse, config, table = context.warehouse, context.node.config, relation.incorporate(type="table")
    if contracts.is_enforced(context):
        context.call("get_assert_columns_equivalent", compiled_code)
    if not contracts.is_enforced(context) or temporary:
        sql = warehouse.create_as_sql(table, config, temporary, compiled_code)
    else:
        columns = context.call("get_table_columns_and_constraints")
        query = context.call("get_select_subquery", compiled_code)
        sql = warehouse.create_with_columns_sql(
            table, config, columns, contracts.column_names(context), query
        )
    own = warehouse.relation_of(context.node)
    declarations = warehouse.declarations_sql(own, config, compiled_code) if temporary else ""
    return f"{declarations}{with_header(context, sql)};"


def get_create_table_as_sql(context: Context, temporary: bool, relation: Relation, sql: str) -> object:
    return context.call("create_table_as", temporary, relation, sql)


def create_view_as(context: Context, relation: Relation, sql: str) -> str:
    if contracts.is_enforced(context):
        context.call("get_assert_columns_equivalent", sql)
    view = relation if relation.is_materialized_view else relation.incorporate(type="view")
    config, columns = context.node.config, _commented_columns(context, sql)
    comment = context.node.description if (config.persist_docs or {}).get("relation") else ""
    return with_header(context, context.warehouse.create_view_sql(view, config, columns, comment, sql))


def _commented_columns(context: Context, sql: str) -> str:
    warehouse = context.warehouse
    if not (warehouse.comments_view_columns_on_create and context.resolve("config").persist_column_docs()):
        return ""
    texts = {name.lower(): column.description for name, column in context.node.columns.items()}
    columns = [
        f"{column.quoted} comment {warehouse.literal(texts.get(column.name.lower(), ''))}"
        for column in context.call("get_column_schema_from_query", sql, context.node.config.sql_header)
    ]
    return f"({', '.join(columns)})"


def get_create_view_as_sql(context: Context, relation: Relation, sql: str) -> object:
    return context.call("create_view_as", relation, sql)


def get_create_sql(context: Context, relation: Relation, sql: str) -> object:
    if relation.is_table:
        return context.call("get_create_table_as_sql", False, relation, sql)
    return context.call("get_create_view_as_sql", relation, sql)


def get_drop_sql(context: Context, relation: Relation) -> str:
    return context.warehouse.drop_sql(relation)


def drop_table(context: Context, relation: Relation) -> str:
    return get_drop_sql(context, relation.incorporate(type="table"))


def drop_view(context: Context, relation: Relation) -> str:
    return get_drop_sql(context, relation.incorporate(type="view"))


def get_rename_sql(context: Context, relation: Relation, new_name: str) -> str:
    return context.warehouse.rename_sql(relation, relation.replace_path(identifier=new_name))


def drop_relation(context: Context, relation: Relation) -> str:
    if not context.is_parsing:
        with _altering(context, relation):
            _run(context, context.call("get_drop_sql", relation))
    return ""


def drop_relation_if_exists(context: Context, relation: Relation | None) -> object:
    return "" if relation is None else context.resolve("adapter").drop_relation(relation)


def rename_relation(context: Context, from_relation: Relation, to_relation: Relation) -> str:
    return _run(context, context.warehouse.rename_sql(from_relation, to_relation))


def truncate_relation(context: Context, relation: Relation) -> str:
    return _run(context, f"truncate table {relation.render()}")


def create_schema(context: Context, relation: Relation) -> str:
    return _run(context, context.warehouse.create_schema_sql(relation.without_identifier()))


def drop_schema(context: Context, relation: Relation) -> str:
    return _run(context, context.warehouse.drop_schema_sql(relation.without_identifier()))


def drop_schema_named(context: Context, schema_name: str) -> object:
    return context.resolve("adapter").drop_schema(context.warehouse.relation(schema=schema_name))


def alter_column_type(context: Context, relation: Relation, column_name: str, new_column_type: str) -> str:
    if not context.is_parsing:
        with _altering(context, relation) as session:
            context.warehouse.retype(session, relation, column_name, new_column_type)
    return ""


def alter_relation_add_remove_columns(
    context: Context,
    relation: Relation,
    add_columns: Iterable[Column] | None = None,
    remove_columns: Iterable[Column] | None = None,
) -> str:
    added, removed = list(add_columns or ()), list(remove_columns or ())
    if added and not context.is_parsing:
        context.runtime.database.has_side_effects = True
        context.warehouse.add_columns(context.session, relation, added)
    if removed and not context.is_parsing:
        with _altering(context, relation) as session:
            context.warehouse.drop_columns(session, relation, removed)
    return ""


def make_temp_relation(context: Context, base_relation: Relation, suffix: str = STAGING) -> Relation:
    context.invocation.mark_uncacheable()
    return context.warehouse.temporary(base_relation, marked(suffix))


def make_intermediate_relation(context: Context, base_relation: Relation, suffix: str = STAGING) -> Relation:
    return context.warehouse.suffixed(base_relation, suffix)


def make_backup_relation(
    context: Context, base_relation: Relation, backup_relation_type: str, suffix: str = BACKUP
) -> Relation:
    return context.warehouse.suffixed(base_relation, suffix).incorporate(type=backup_relation_type)


def load_cached_relation(context: Context, relation: Relation) -> Relation | None:
    found: Relation | None = context.resolve("adapter").get_relation(*relation.path)
    return found


def load_relation(context: Context, relation: Relation) -> Relation | None:
    return load_cached_relation(context, relation)


def get_or_create_relation(
    context: Context, database: str, schema: str, identifier: str, type: str
) -> tuple[bool, Relation]:
    wanted = context.warehouse.relation(database, schema, identifier, type)
    found = load_cached_relation(context, wanted)
    return found is not None, found or wanted


def create_indexes(context: Context, relation: Relation) -> str:
    indexes = context.node.config.indexes or []
    for index in indexes if isinstance(indexes, list) else [indexes]:
        if not isinstance(index, Mapping) or not isinstance(index.get("columns"), list):
            raise SitegenError("Each entry under `indexes` needs a list of `columns`.")
        _run(context, context.call("get_create_index_sql", relation, index) or "")
    return ""


def get_create_index_sql(
    context: Context, relation: Relation, index_dict: Mapping[str, object]
) -> str | None:
    context.invocation.mark_uncacheable()
    return context.warehouse.index_sql(relation, uuid.uuid4().hex, index_dict)


def should_revoke(
    context: Context, existing_relation: Relation | None, full_refresh_mode: bool = True
) -> bool:
    """Whether old grants may need revoking. A new relation has only default grants, which are kept."""
    if not existing_relation:
        return False
    return not full_refresh_mode or context.warehouse.keeps_grants(existing_relation, context.node.config)


def apply_grants(
    context: Context,
    relation: Relation,
    grant_config: Mapping[str, object] | None,
    should_revoke: bool = True,
) -> str:
    grants = {privilege: as_list(grantees) for privilege, grantees in (grant_config or {}).items()}
    if grants and not context.warehouse.apply_grants(context.session, relation, grants, should_revoke):
        context.invocation.progress.warn(
            f"{context.warehouse.type} has no grants, so `grants` has no effect."
        )
    return ""


def persist_docs(
    context: Context,
    relation: Relation,
    model: Mapping[str, object],
    for_relation: bool = True,
    for_columns: bool = True,
) -> str:
    config = context.resolve("config")
    if for_relation and config.persist_relation_docs() and model["description"]:
        _run(context, context.call("alter_relation_comment", relation, model["description"]))
    if for_columns and config.persist_column_docs() and model["columns"]:
        _run(context, context.call("alter_column_comment", relation, model["columns"]))
    return ""


def alter_relation_comment(context: Context, relation: Relation, relation_comment: str) -> str:
    return context.warehouse.comment_sql(relation, None, relation_comment)


def alter_column_comment(context: Context, relation: Relation, column_dict: Mapping[str, Any]) -> str:
    if relation.is_view and context.warehouse.comments_view_columns_on_create:
        return ""
    tags = {name: {"policy_tags": column.policy_tags} for name, column in context.node.columns.items()}
    described = {name.lower(): {**tags.get(name, {}), **column} for name, column in column_dict.items()}
    context.warehouse.comment_columns(context.session, relation, described)
    return ""


MACROS = (
    create_table_as,
    get_create_table_as_sql,
    create_view_as,
    get_create_view_as_sql,
    get_create_sql,
    get_drop_sql,
    drop_table,
    drop_view,
    get_rename_sql,
    drop_relation,
    drop_relation_if_exists,
    rename_relation,
    truncate_relation,
    create_schema,
    drop_schema,
    drop_schema_named,
    alter_column_type,
    alter_relation_add_remove_columns,
    make_temp_relation,
    make_intermediate_relation,
    make_backup_relation,
    load_cached_relation,
    load_relation,
    get_or_create_relation,
    create_indexes,
    get_create_index_sql,
    should_revoke,
    apply_grants,
    persist_docs,
    alter_relation_comment,
    alter_column_comment,
)
