"""Reading PostgreSQL's catalog in bulk. Any role may read these system tables."""

from collections.abc import Collection

from sitegen.manifest.results import Table, TableColumn
from sitegen.warehouse.relation import Relation, quote
from sitegen.warehouse.session import Session

KINDS = {"r": "table", "p": "table", "v": "view", "m": "materialized_view", "f": "external"}
RELATIONS = "pg_class c join pg_namespace n on n.oid = c.relnamespace"
LIVE_COLUMNS = "pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped"
COUNTED_BYTES = 256 * 2**20  # the most to read in one schema for counting rows
_COUNTS_PER_QUERY = 500  # each count takes a lock, and a transaction can hold only a few thousand
_SIZE = """case c.relkind
    when 'p' then (select sum(pg_total_relation_size(relid)) from pg_partition_tree(c.oid))::bigint
    when 'v' then null when 'f' then null else pg_total_relation_size(c.oid) end"""
_CAN_COUNT = """c.relkind in ('r', 'm') and c.relispopulated and not row_security_active(c.oid)
    and has_schema_privilege(n.oid, 'usage') and has_table_privilege(c.oid, 'select')"""


def is_named(session: Session, relation: Relation) -> str:
    """A condition that finds the relation in RELATIONS. A cast to regclass would fail if it is missing."""
    warehouse = session.warehouse
    _, schema, name = map(warehouse.literal, warehouse.stored_name(relation))
    where = f"n.nspname = {schema}" if relation.schema else "pg_table_is_visible(c.oid)"
    return f"c.relname = {name} and {where}"


def describe_schema(session: Session, schema: str, names: Collection[str]) -> dict[str, Table]:
    literal = session.warehouse.literal
    wanted = f"n.nspname = {literal(schema)} and c.relname in ({', '.join(map(literal, names))})"
    tables, countable = {}, []
    for name, kind, comment, size, can_count in session.rows(
        f"select c.relname, c.relkind, obj_description(c.oid, 'pg_class'), {_SIZE}, {_CAN_COUNT}\n"
        f"from {RELATIONS} where {wanted} order by 4"
    ):
        if kind in KINDS:
            tables[name] = Table(
                kind=KINDS[kind].replace("_", " "), columns=[], comment=comment, size_bytes=size
            )
            countable += [name] if can_count else []
    for name, *column in session.rows(
        "select c.relname, a.attname, format_type(a.atttypid, a.atttypmod),\n"
        "col_description(c.oid, a.attnum)\n"
        f"from {RELATIONS} join {LIVE_COLUMNS} where {wanted} order by a.attnum"
    ):
        if name in tables:
            tables[name].columns.append(TableColumn(*column))
    _count_rows(session, schema, {name: tables[name] for name in countable})
    return tables


def _count_rows(session: Session, schema: str, smallest_first: dict[str, Table]) -> None:
    """Count rows exactly, up to COUNTED_BYTES of tables. The server's own figures are only estimates."""
    total = 0
    names = [
        name
        for name, table in smallest_first.items()
        if (total := total + (table.size_bytes or 0)) <= COUNTED_BYTES
    ]
    for start in range(0, len(names), _COUNTS_PER_QUERY):
        batch = names[start : start + _COUNTS_PER_QUERY]
        counts = (f"(select count(*) from {quote(schema)}.{quote(name)})" for name in batch)
        for name, count in zip(batch, session.rows(f"select {', '.join(counts)}")[0], strict=True):
            smallest_first[name].row_count = count
