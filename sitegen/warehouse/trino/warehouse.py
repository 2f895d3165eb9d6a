"""The Trino warehouse. It has no temporary tables and no transactions, so each change is one statement."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sitegen.manifest.results import Table
from sitegen.sqltext import split_statements
from sitegen.warehouse.base import Config, OwnViews, Placement, kind_of
from sitegen.warehouse.column import Column
from sitegen.warehouse.connection import Access, Connection, ConnectionLost, DatabaseError, Reply
from sitegen.warehouse.dialects.trino import TrinoColumn, TrinoDialect
from sitegen.warehouse.read_only import QueryRules
from sitegen.warehouse.relation import Relation, quote
from sitegen.warehouse.row_changes import NewVersions, Replacement
from sitegen.warehouse.seed_file import SeedFile
from sitegen.warehouse.server import Grant, ServerWarehouse
from sitegen.warehouse.session import Session
from sitegen.warehouse.staging_names import BACKUP, marked
from sitegen.warehouse.trino import catalog, layout, merges, seeds

if TYPE_CHECKING:
    from sitegen.warehouse.trino.connection import TrinoConnection

_WITH_MERGE = ("iceberg", "delta_lake", "delta-lake")  # connectors


class Trino(TrinoDialect, ServerWarehouse):
    type = "trino"
    query_rules = QueryRules("trino", r'\. ("_)?procedure \(')  # calls a procedure of another database
    has_transactions = has_transactional_ddl = False
    autocommits = True
    inserts_outside_batch = True
    constraint_types = ("not_null",)
    materializations = ("materialized_view",)
    unsupported_fields = ("starburst_url",)
    unbuildable_configs = ("catalog_name", "sync_nested_columns")
    idle_configs = ("views_enabled",)
    idle_fields = (
        "prepared_statements_enabled", "starburst_client_id", "starburst_max_column_batch_size",
        "starburst_metadata_failure_strategy", "starburst_secret_key",
    )  # fmt: skip
    session_configs = ("client_tags", "http_headers")
    schemas_described_at_once = 4

    def __init__(self, profile: Config, base_dir: Path, flags: Config, quoting: Config) -> None:
        super().__init__(profile, base_dir, flags, quoting)
        self._arguments: dict[str, Any] | None = None
        self._signing_in = threading.Lock()

    def connect(self, access: Access) -> Connection:
        with self.client_library():
            from sitegen.warehouse.trino import connection, sign_in
        with self._signing_in:
            arguments = self._arguments or sign_in.client_arguments(self.profile, self.base_dir)
            made = connection.TrinoConnection(self.profile, self.base_dir, arguments)
            if not self._arguments:
                made.check_reachable()
                self._arguments = arguments
        return made

    @contextmanager
    def configured(self, session: Session, config: Config) -> Iterator[None]:
        if any(config.get(key) is not None for key in self.session_configs):
            _client(session).start_session(config)  # until the node releases the connection
        yield

    # Names

    def temporary(self, relation: Relation, suffix: str) -> Relation:
        return self.suffixed(relation, suffix).incorporate(type="table")

    # Looking

    def list_schemas(self, session: Session, in_database_of: Relation) -> list[str]:
        database = quote(self.stored_name(in_database_of)[0])
        return [name for (name,) in catalog.rows_if_found(session, f"show schemas from {database}")]

    def list_relations(self, session: Session, schema: Relation) -> list[Relation]:
        database, name, _ = self.stored_name(schema)
        kinds = catalog.kinds(session, database, name)
        return [self.relation(database, name, each, kind.replace(" ", "_")) for each, kind in kinds.items()]

    def columns(self, session: Session, relation: Relation) -> list[Column]:
        rows = catalog.rows_if_found(session, f"show columns from {relation.render()}")
        return [TrinoColumn.from_description(name, data_type) for name, data_type, *_ in rows]

    def query_columns(self, session: Session, sql: str) -> list[Column]:
        reply = session.execute(f"select * from (\n{sql}\n) limit 0")
        return list(map(TrinoColumn.from_description, reply.columns, reply.types))

    def describe_schema(
        self, session: Session, database: str, schema: str, names: Collection[str]
    ) -> Mapping[str, Table]:
        return catalog.describe_schema(session, database, schema, names)

    # SQL for the materializations

    def default_incremental_strategy(self, config: Config) -> str:
        return "append"

    def create_sql(self, relation: Relation, config: Config, temporary: bool, columns: str = "") -> str:
        self.check_buildable(config)
        if relation.is_view:
            security = layout.choice(config, "view_security", ("definer", "invoker"))
            return f"create or replace view {relation.render()} security {security}"
        replaces = not temporary and layout.on_table_exists(config) == "replace"
        words = ["create", "or replace" * replaces, "table", relation.render(), columns]
        words.append(layout.properties_clause(relation, config, temporary))
        return " ".join(filter(None, words))

    def create_view_sql(self, view: Relation, config: Config, columns: str, comment: str, sql: str) -> str:
        if not view.is_materialized_view:
            return super().create_view_sql(view, config, columns, comment, sql)
        self.check_buildable(config)
        grace = config.get("grace_period")
        clauses = [grace and f"grace period {grace}", comment and f"comment {self.literal(comment)}"]
        clauses.append(layout.properties_clause(view, config, temporary=False))
        head = " ".join(["create materialized view", view.render(), *filter(None, clauses)])
        return f"{head} as (\n{sql}\n);\nrefresh materialized view {view.render()};"

    def comment_sql(self, relation: Relation, column: str | None, text: str) -> str:
        is_in_create = relation.is_materialized_view and column is None
        return "" if is_in_create else super().comment_sql(relation, column, text)

    def rename_sql(self, relation: Relation, to: Relation) -> str:
        return f"alter {kind_of(relation)} {relation.render()} rename to {to.render()}"

    def index_sql(self, relation: Relation, name: str, index: Config) -> None:
        return None

    def join_key_equals(self, left: str, right: str) -> str:
        # `is not distinct from` alone would compare every pair of rows. Text is never null here, and hashes.
        # The planner reduces each IF to one side, cast to the type that the two have in common.
        texts = (f"format('%s', if({is_left}, {left}, {right}))" for is_left in ("true", "false"))
        return f"{' = '.join(texts)} and {self.null_safe_equals(left, right)}"

    def replace_keys_sql(self, change: Replacement, key: str | Sequence[str]) -> str:
        keys = [f"({key})"] if isinstance(key, str) else key
        return merges.replace_sql(
            change, keys, change.rows, self.keys_match(merges.key_names(len(keys)), keys)
        )

    def replace_batch_sql(self, session: Session, change: Replacement, in_batch: str, config: Config) -> str:
        # A MERGE joins, so the rows to delete are named by their event times.
        (key,), time = merges.key_names(1), f"({config['event_time']})"
        match = f"{time} = {key} and {in_batch}"
        return merges.replace_sql(change, [time], f"{change.target} where {in_batch}", match)

    def add_versions_sql(self, change: NewVersions) -> str:
        return merges.add_versions_sql(change)

    # Changing

    def placement(
        self, session: Session, old: Relation | None, new: Relation, config: Config, in_steps: bool
    ) -> Placement:
        if not new.is_table:
            return "in_place" if old is None or (old.is_view and new.is_view) else "swap"
        asked = layout.on_table_exists(config)
        if asked == "drop":
            return "drop_first"
        if old and old.is_table and asked == "skip" and config.get("materialized") == "table":
            return "keep_old"
        is_one_step = old is None or (old.is_table and asked == "replace")
        return "in_place" if is_one_step and not in_steps else "swap"

    def can_swap(self, staging: Relation, old: Relation) -> bool:
        # Some metastores cannot rename a view, of either kind, to a name that a table had.
        return staging.is_table or (staging.is_materialized_view and not old.is_table)

    def swap(self, session: Session, staging: Relation, old: Relation, new: Relation, own: OwnViews) -> None:
        """The old relation is set aside, and dropped only once the new one has its name."""
        client, backup = _client(session), self.suffixed(old, marked(BACKUP))

        def run(sql: str) -> None:
            session.announce_change(sql)
            client.execute_to_the_end(sql)

        try:
            run(self.rename_sql(old, backup))
            run(self.rename_sql(staging, new))
        except (DatabaseError, KeyboardInterrupt):
            with suppress(DatabaseError):  # neither rename happened, or both did
                run(self.rename_sql(backup, old))
            raise
        with suppress(DatabaseError):  # a later run drops it
            run(self.drop_sql(backup))

    def change_rows(self, session: Session, statements: str) -> Reply:
        # A custom strategy may be several changes. None can be undone, so all are checked before one runs.
        steps = split_statements(statements, self.type)
        if steps[1:] and all(step.is_dml for step in steps):
            session.execute(";\n".join(f"explain (type validate) {step.text}" for step in steps))
        try:
            return session.execute(statements)
        except DatabaseError as error:
            if "does not support modifying table rows" in error.cause or "Hive table" in error.cause:
                error.hint = (
                    "Only `append` works in a catalog with no MERGE. Iceberg and Delta Lake have one."
                )
            raise

    def retype(self, session: Session, table: Relation, column: str, data_type: str) -> None:
        try:
            session.execute(
                f"alter table {table.render()} alter column {quote(column)} set data type {data_type}"
            )
        except ConnectionLost:
            raise
        except DatabaseError:  # a connector can only widen a type, if that
            self.retype_by_copying(session, table, column, data_type)

    def comment_columns(self, session: Session, relation: Relation, described: Mapping[str, Config]) -> None:
        # Each comment is a commit of the table, so those that it has already are not sent.
        for name, _, _, stored in session.rows(f"show columns from {relation.render()}"):
            if name in described and described[name]["description"] != (stored or ""):
                session.execute(self.comment_sql(relation, name, described[name]["description"]))

    def can_refill(self, session: Session, table: Relation, config: Config) -> bool:
        return catalog.connector(session, self.stored_name(table)[0]) in _WITH_MERGE

    def refill(
        self, session: Session, table: Relation, rows: Relation, config: Config, own: OwnViews
    ) -> None:
        change = Replacement(
            target=table, alias="", rows=rows, columns=self.columns(session, table), predicates=()
        )
        session.execute(merges.replace_all_sql(change))

    @contextmanager
    def keeping_access(self, session: Session, old: Relation) -> Iterator[None]:
        held = catalog.privileges(session, *self.stored_name(old))
        yield
        for privilege, grantee, kind, is_grantable in held:
            option = " with grant option" * (is_grantable == "YES")
            session.execute(f"grant {privilege} on {old.render()} to {kind} {quote(grantee)}{option}")

    def insert_seed(self, session: Session, table: Relation, names: Sequence[str], seed: SeedFile) -> None:
        for statement in seeds.insert_statements(table, self.columns(session, table), seed, self.literal):
            session.execute(statement)

    def keeps_grants(self, relation: Relation, config: Config) -> bool:
        return relation.is_view or layout.on_table_exists(config) in ("replace", "skip")

    def current_grants(self, session: Session, relation: Relation) -> Iterable[Grant]:
        return [Grant(*row[:2]) for row in catalog.privileges(session, *self.stored_name(relation))]

    def grant_sql(self, verb: str, relation: Relation, grant: Grant) -> str:
        table = relation.incorporate(type="table")
        return super().grant_sql(verb, table, grant._replace(grantee=quote(grant.grantee)))


def _client(session: Session) -> "TrinoConnection":
    return cast("TrinoConnection", session.connection)
