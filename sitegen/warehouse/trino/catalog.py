"""Reading a Trino schema's catalog, in one query."""

from collections.abc import Collection, Sequence
from typing import Any

from sitegen.manifest.results import Table, TableColumn
from sitegen.warehouse.connection import NotFound
from sitegen.warehouse.relation import quote
from sitegen.warehouse.session import Session


def rows_if_found(session: Session, sql: str) -> Sequence[tuple[Any, ...]]:
    try:
        return session.rows(sql)
    except NotFound:
        return ()


def _in_schema(session: Session, database: str, schema: str) -> tuple[str, str]:
    """The schema's conditions: for its catalog's information schema, and for `system.metadata`."""
    database, schema = map(session.warehouse.literal, (database, schema))
    return f"table_schema = {schema}", f"catalog_name = {database} and schema_name = {schema}"


def _kinds_sql(session: Session, database: str, schema: str) -> str:
    """The information schema lists a materialized view as a table."""
    in_schema, in_metadata = _in_schema(session, database, schema)
    return (
        "select table_name, case when name is not null then 'materialized view'\n"
        "when table_type = 'VIEW' then 'view' else 'table' end as kind\n"
        f"from {quote(database)}.information_schema.tables\n"
        f"left join (select name from system.metadata.materialized_views where {in_metadata})\n"
        f"on name = table_name where {in_schema}"
    )


def kinds(session: Session, database: str, schema: str) -> dict[str, str]:
    return dict(rows_if_found(session, _kinds_sql(session, database, schema)))


def connector(session: Session, database: str) -> str | None:
    named = f"catalog_name = {session.warehouse.literal(database)}"
    rows = session.rows(f"select connector_name from system.metadata.catalogs where {named}")
    return rows[0][0] if rows else None


def privileges(session: Session, database: str, schema: str, name: str) -> Sequence[tuple[Any, ...]]:
    """Others' grants on it: the privilege, the grantee, USER or ROLE, and YES if it can be passed on."""
    in_schema, _ = _in_schema(session, database, schema)
    return session.rows(
        "select privilege_type, grantee, grantee_type, is_grantable\n"
        f"from {quote(database)}.information_schema.table_privileges\n"
        f"where {in_schema} and table_name = {session.warehouse.literal(name)}\n"
        "and grantee <> current_user"
    )


def describe_schema(session: Session, database: str, schema: str, names: Collection[str]) -> dict[str, Table]:
    in_schema, in_metadata = _in_schema(session, database, schema)
    is_wanted = f"table_name in ({', '.join(map(session.warehouse.literal, sorted(set(names))))})"
    rows = session.rows(  # a missing schema gives no rows, and a missing catalog is worth a warning
        f"select table_name, -1, null, kind, null from ({_kinds_sql(session, database, schema)})\n"
        "union all select table_name, 0, null, null, comment\n"
        f"from system.metadata.table_comments where {in_metadata} and {is_wanted}\n"
        "union all select table_name, ordinal_position, column_name, data_type, comment\n"
        f"from {quote(database)}.information_schema.columns where {in_schema} and {is_wanted}",
    )
    tables = {name: Table(kind=kind, columns=[]) for name, position, _, kind, _ in rows if position < 0}
    for name, position, column, data_type, comment in sorted(rows, key=lambda row: row[1]):
        if name in tables and position == 0:
            tables[name].comment = comment or None
        elif name in tables and position > 0:
            tables[name].columns.append(TableColumn(column, data_type, comment or None))
    return tables
