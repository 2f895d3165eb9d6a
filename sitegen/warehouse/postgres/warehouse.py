"""The PostgreSQL warehouse: its names, its catalog and the SQL that differs there."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, cast

from sitegen.errors import SitegenError
from sitegen.manifest.results import Table
from sitegen.warehouse.base import Config, OwnViews
from sitegen.warehouse.column import Column
from sitegen.warehouse.connection import Access, Connection
from sitegen.warehouse.postgres import catalog, dependents
from sitegen.warehouse.postgres.catalog import KINDS, LIVE_COLUMNS, RELATIONS, is_named
from sitegen.warehouse.postgres.dialect import PostgresColumn, PostgresDialect
from sitegen.warehouse.postgres.functions import FUNCTIONS
from sitegen.warehouse.read_only import QueryRules
from sitegen.warehouse.relation import Policy, Relation
from sitegen.warehouse.seed_file import SeedFile
from sitegen.warehouse.server import Grant, ServerWarehouse, is_on
from sitegen.warehouse.session import Session

if TYPE_CHECKING:
    from sitegen.warehouse.postgres.connection import PostgresConnection

# Functions with side effects that neither a read-only transaction nor a rollback prevents.
_SIDE_EFFECTS = (
    r'(?:\b|"_)(dblink\w*|set_config|lo_export|pg_(terminate|cancel)_backend|pg_reload_conf|pg_rotate_logfile'
    r"|pg_stat\w*_reset\w*|pg_file_\w+|pg_(try_)?advisory_lock\w*|pg_\w+_replication_slot|pg_replication_\w+"
    r"|pg_logical_(slot_get|emit)\w+|pg_switch_wal|pg_create_restore_point|pg_promote|pg_backup_\w+"
    r"|pg_wal_replay_\w+) \("
    r'|\bu & "_\S* (uescape|\()'  # U&"..." can spell any of those names with escapes
)


class Postgres(PostgresDialect, ServerWarehouse):
    query_rules = QueryRules("postgres", _SIDE_EFFECTS)
    functions = FUNCTIONS
    merges_batches = True
    can_rename_indexed_tables = True
    materializations = ("materialized_view",)

    def __init__(self, profile: Config, base_dir: Path, flags: Config, quoting: Config) -> None:
        super().__init__(profile, base_dir, flags, quoting)
        self._refilled: set[tuple[str, ...]] = set()
        skips_begin = flags.get("postgres_skip_autocommit_transaction_statements", True)
        self.autocommits = is_on(self.profile, "autocommit") and bool(skips_begin)

    def connect(self, access: Access) -> Connection:
        with self.client_library():
            from sitegen.warehouse.postgres.connection import connect
        return connect(self.profile)

    # Names

    def _is_reachable(self, relation: Relation) -> bool:
        """Whether the relation is in the target's database, the only one that a connection can see."""
        return self.stored_name(relation)[0].lower() == self.database.lower()

    # Looking

    def list_schemas(self, session: Session, in_database_of: Relation) -> list[str]:
        rows = session.rows("select nspname from pg_namespace") if self._is_reachable(in_database_of) else ()
        return [name for (name,) in rows]

    def list_relations(self, session: Session, schema: Relation) -> list[Relation]:
        if not self._is_reachable(schema):
            return []
        database, name, _ = self.stored_name(schema)
        rows = session.rows(f"select relname, relkind from {RELATIONS} where nspname = {self.literal(name)}")
        return [
            self.relation(database, name, each, KINDS[kind], Policy()) for each, kind in rows if kind in KINDS
        ]

    def columns(self, session: Session, relation: Relation) -> list[Column]:
        if not self._is_reachable(relation):
            return []
        rows = session.rows(
            f"select a.attname, format_type(a.atttypid, a.atttypmod) from {RELATIONS}\n"
            f"join {LIVE_COLUMNS}\nwhere {is_named(session, relation)} order by a.attnum"
        )
        return [PostgresColumn.from_server(*row) for row in rows]

    def query_columns(self, session: Session, sql: str) -> list[Column]:
        reply = session.execute(f"select * from (\n{sql}\n) as no_rows limit 0")
        formatted = ", ".join(f"format_type({oid}, {modifier})" for oid, modifier in reply.types)
        return list(map(PostgresColumn.from_server, reply.columns, session.rows(f"select {formatted}")[0]))

    def describe_schema(
        self, session: Session, database: str, schema: str, names: Collection[str]
    ) -> Mapping[str, Table]:
        return (
            catalog.describe_schema(session, schema, names)
            if self._is_reachable(self.relation(database))
            else {}
        )

    # SQL for the materializations

    def create_sql(self, relation: Relation, config: Config, temporary: bool, columns: str = "") -> str:
        head = super().create_sql(relation, config, temporary, columns)
        is_unlogged = config.get("unlogged") and relation.is_table and not temporary
        return head.replace("create", "create unlogged", 1) if is_unlogged else head

    def create_schema_sql(self, schema: Relation) -> str:
        return super().create_schema_sql(self._without_database(schema))

    def drop_schema_sql(self, schema: Relation) -> str:
        return super().drop_schema_sql(self._without_database(schema))

    def _without_database(self, schema: Relation) -> Relation:
        if not self._is_reachable(schema):
            raise SitegenError(
                f"PostgreSQL cannot reach the database '{schema.database}' from '{self.database}'.",
                hint="Remove the `database` config, or use a target for that database.",
            )
        return schema.include(database=False)

    def join_key_equals(self, left: str, right: str) -> str:
        # `is not distinct from` would compare every pair of rows. Arrays are null-safe too, and hash.
        # The planner reduces each CASE to one side, cast to the type that the two have in common.
        either = f"then {left} else {right} end"
        return f"array[case when true {either}] = array[case when false {either}]"

    # Changing

    def free_constraint_names(self, session: Session, old: Relation, names: Sequence[str]) -> None:
        # A key's name is also that of its index, and so must be unique in the schema.
        folded = ", ".join(self.literal(self.fold(name.strip('"'), name.startswith('"'))) for name in names)
        for index, oid in session.rows(
            f"select conindid::regclass::text, conindid from {RELATIONS}\n"
            "join pg_constraint on conrelid = c.oid\n"
            f"where {is_named(session, old)} and contype in ('p', 'u') and conname in ({folded})"
        ):
            session.execute(f"alter index {index} rename to replaced_key_{oid}")

    def swap(self, session: Session, staging: Relation, old: Relation, new: Relation, own: OwnViews) -> None:
        if not dependents.swap(session, staging, old, new, own):
            self._refilled.add(self.stored_name(old))

    def take_turn(self, session: Session, table: Relation) -> None:
        """A lock on the table itself would hold up other programs too."""
        name = self.literal(f"sitegen: {'.'.join(self.stored_name(table))}")
        session.begin()
        session.execute(f"select pg_advisory_xact_lock(hashtextextended({name}, 0))")

    def altering(self, session: Session, relation: Relation, own: OwnViews) -> AbstractContextManager[None]:
        return dependents.altering(session, relation, own)

    def reinserting(self, session: Session, table: Relation, own: OwnViews) -> AbstractContextManager[None]:
        return dependents.reinserting(session, table, own)

    def retype(self, session: Session, table: Relation, column: str, data_type: str) -> None:
        name = self.quote(column)
        session.execute(
            f"alter table {table.render()} alter {name} type {data_type} using {name}::{data_type}"
        )

    def insert_seed(self, session: Session, table: Relation, names: Sequence[str], seed: SeedFile) -> None:
        sql = f"copy {table.render()} ({', '.join(names)}) from stdin"
        session.announce_change(sql)
        cast("PostgresConnection", session.connection).copy(sql, chain.from_iterable(seed.batches(10_000)))

    def refill(
        self, session: Session, table: Relation, rows: Relation, config: Config, own: OwnViews
    ) -> None:
        dependents.refill(session, table, rows, own)

    def keeping_access(self, session: Session, old: Relation) -> AbstractContextManager[None]:
        return dependents.keeping_access(session, old)

    def keeps_grants(self, relation: Relation, config: Config) -> bool:
        return self.stored_name(relation) in self._refilled

    def current_grants(self, session: Session, relation: Relation) -> Iterable[Grant]:
        rows = session.rows(
            "select privilege_type, case grantee when 0 then 'public' else grantee::regrole::text end\n"
            f"from {RELATIONS}, aclexplode(c.relacl)\n"
            f"where {is_named(session, relation)} and grantee <> c.relowner"
        )
        return [Grant(*row) for row in rows]

    def grant_sql(self, verb: str, relation: Relation, grant: Grant) -> str:
        return super().grant_sql(verb, relation.incorporate(type="table"), grant)
