"""The Snowflake warehouse: its names, its catalog and the SQL that differs there."""

import re
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from sitegen.errors import SitegenError
from sitegen.manifest.config import as_list
from sitegen.manifest.results import Table
from sitegen.warehouse.base import Config, OwnViews, kind_of
from sitegen.warehouse.column import Column
from sitegen.warehouse.connection import Access, Connection
from sitegen.warehouse.read_only import QueryRules
from sitegen.warehouse.relation import Policy, Relation, quote
from sitegen.warehouse.server import Grant, ServerWarehouse
from sitegen.warehouse.session import Session
from sitegen.warehouse.snowflake import catalog
from sitegen.warehouse.snowflake.dialect import SnowflakeColumn, SnowflakeDialect
from sitegen.warehouse.snowflake.functions import FUNCTIONS

# Snowflake has no read-only session, so a query with one of these side effects is refused by its text.
_SIDE_EFFECTS = "|".join(
    (
        r"->>|-> >",  # chains a further statement
        r"\bas procedure\b",
        r"system\$(?!typeof\b|clustering_|get_tag|stream_has_data\b|last_change_commit_time\b)",
        r'\. ("_)?nextval\b|getnextval \(',
        r"\bidentifier \( [^()]* \) \(",  # calls a function whose name is hidden in a string
        r"\bexecute immediate\b",
    )
)

_NAME = re.compile(r'[\w$]+|"([^"]|"")+"')


class Snowflake(SnowflakeDialect, ServerWarehouse):
    query_rules = QueryRules("snowflake", _SIDE_EFFECTS)
    idle_configs = (
        "auto_refresh", "base_location_root", "base_location_subpath", "data_retention_time_in_days",
        "iceberg_version", "immutable_where", "max_data_extension_time_in_days", "on_configuration_change",
        "partition_by", "refresh_warehouse", "scheduler", "snowflake_initialization_warehouse",
        "storage_serialization_policy", "target_file_size", "target_lag", "tmp_relation_type",
    )  # fmt: skip
    idle_fields = ("reuse_connections",)
    functions = FUNCTIONS
    can_replace = True
    has_transactional_ddl = False
    comments_view_columns_on_create = True
    inserts_outside_batch = True
    incremental_strategies = ("append", "delete+insert", "merge", "insert_overwrite", "microbatch")
    constraint_types = ("not_null", "unique", "primary_key", "foreign_key")
    unbuildable_configs = ("catalog_name", "catalog", "external_volume")
    session_configs = ("query_tag", "snowflake_warehouse")
    has_query_tags = drops_leading_comments = autocommits = True

    def __init__(self, profile: Config, base_dir: Path, flags: Config, quoting: Config) -> None:
        super().__init__(profile, base_dir, flags, quoting)
        self._signing_in = threading.Lock()

    def connect(self, access: Access) -> Connection:
        with self.client_library():
            from sitegen.warehouse.snowflake.connection import connect
        with self._signing_in:  # one at a time, so that later threads find the first one's SSO token
            return connect(self.profile, self.base_dir)

    @contextmanager
    def configured(self, session: Session, config: Config) -> Iterator[None]:
        if not (name := config.get("snowflake_warehouse")):
            yield
            return
        if not _NAME.fullmatch(str(name)):
            raise SitegenError(f"`snowflake_warehouse` must be the name of a warehouse, not '{name}'.")
        usual = session.rows("select current_warehouse()")[0][0]
        session.configure(f"use warehouse {name}")
        try:
            yield
        finally:
            if usual:
                with session.cleaning_up():
                    session.configure(f"use warehouse {quote(usual)}")

    def tag_queries(self, session: Session, tag: object) -> None:
        change = f"set query_tag = {self.literal(str(tag))}" if tag else "unset query_tag"
        session.configure(f"alter session {change}")

    def current_query_tag(self, session: Session) -> str | None:
        rows = catalog.records(session, "show parameters like 'query_tag' in session")
        return rows[0]["value"] if rows else None

    # Names

    def temporary(self, relation: Relation, suffix: str) -> Relation:
        # The session's own schema need not exist, and a hook or a header may change it.
        return self.suffixed(relation, suffix).incorporate(type="table")

    # Looking

    def list_schemas(self, session: Session, in_database_of: Relation) -> list[str]:
        database = quote(self.stored_name(in_database_of)[0])
        return [row["name"] for row in catalog.show_all(session, f"terse schemas in database {database}")]

    def list_relations(self, session: Session, schema: Relation) -> list[Relation]:
        database, name, _ = self.stored_name(schema)
        return [
            self.relation(database, name, row["name"], _kind(row), Policy())
            for row in catalog.show_all(session, f"objects in schema {quote(database)}.{quote(name)}")
        ]

    def columns(self, session: Session, relation: Relation) -> list[Column]:
        rows = catalog.records(session, f"describe table {relation.render()}")
        return [SnowflakeColumn.from_description(row["name"], row["type"]) for row in rows]

    def query_columns(self, session: Session, sql: str) -> list[Column]:
        reply = session.execute(f"select * from (\n{sql}\n) as no_rows where false limit 0")
        described = zip(reply.columns, reply.types, strict=True)
        return [SnowflakeColumn.from_result(name, *data_type) for name, data_type in described]

    def describe_schema(
        self, session: Session, database: str, schema: str, names: Collection[str]
    ) -> Mapping[str, Table]:
        return catalog.describe_schema(session, database, schema, names)

    def last_modified_together(
        self, session: Session, relations: Sequence[Relation]
    ) -> Mapping[tuple[str, ...], datetime]:
        names = list(map(self.stored_name, relations))
        return catalog.last_altered(session, names[0][0], [(schema, name) for _, schema, name in names])

    # SQL for the materializations

    def default_incremental_strategy(self, config: Config) -> str:
        return "merge"

    def create_sql(self, relation: Relation, config: Config, temporary: bool, columns: str = "") -> str:
        if temporary:
            return super().create_sql(relation, config, True, columns)
        self.check_buildable(config)
        if str(config.get("table_format")).lower() == "iceberg":
            raise self.cannot_build("table_format: iceberg")
        if relation.is_view:
            modifier = "secure" if config.get("secure") else ""
        else:
            modifier = "" if config.get("transient") is False else "transient"
        clauses: list[Any] = [
            columns,
            config.get("copy_grants") and "copy grants",
            config.get("copy_tags") and not relation.is_view and "copy tags",
            config.get("row_access_policy") and f"with row access policy {config['row_access_policy']}",
            config.get("table_tag") and f"with tag ({config['table_tag']})",
            not relation.is_view and _change_tracking(config),
        ]
        return " ".join(
            filter(None, ["create or replace", modifier, kind_of(relation), relation.render(), *clauses])
        )

    def create_as_sql(self, relation: Relation, config: Config, temporary: bool, sql: str) -> str:
        if temporary:
            return super().create_as_sql(relation, config, temporary, sql)
        return self.create_with_columns_sql(relation, config, "", "", sql)

    def create_with_columns_sql(
        self, relation: Relation, config: Config, columns: str, names: str, sql: str
    ) -> str:
        head = self.create_sql(relation, config, False, columns)
        if not (keys := ", ".join(as_list(config.get("cluster_by")))):
            return f"{head} as (\n{sql}\n)"
        # Rows that are written in order start out well clustered.
        alter = f"alter table {relation.render()}"
        resume = f";\n{alter} resume recluster" if config.get("automatic_clustering") else ""
        return f"{head} as (select * from (\n{sql}\n) order by {keys});\n{alter} cluster by ({keys}){resume}"

    def rename_sql(self, relation: Relation, to: Relation) -> str:
        # A bare name would move it to the session's schema.
        return f"alter {kind_of(relation)} {relation.render()} rename to {to.render()}"

    def index_sql(self, relation: Relation, name: str, index: Config) -> None:
        return None

    def overwrite_sql(
        self, session: Session, target: Relation, rows: Relation, columns: Sequence[Column], config: Config
    ) -> str:
        names = ", ".join(as_list(config.get("overwrite_columns")) or [column.quoted for column in columns])
        # DELETE would leave the rows that a row access policy hides.
        return f"insert overwrite into {target} ({names})\nselect {names} from {rows}"

    # Changing

    def retype(self, session: Session, table: Relation, column: str, data_type: str) -> None:
        rows = catalog.records(session, f"describe table {table.render()}")
        row = next((each for each in rows if each["name"] == column), {"type": ""})
        old, new = (SnowflakeColumn.from_description(column, each) for each in (row["type"], data_type))
        if old.can_be_altered_to(new):
            data_type = data_type if new.collation else old.with_collation(data_type)
            session.execute(
                f"alter table {table.render()} alter column {old.quoted} set data type {data_type}"
            )
            return
        policy = row.get("policy name") and f"policy {row['policy name']}"
        if protection := policy or catalog.protection(session, table, column):
            raise self.protected_column(table, column, data_type, protection)
        self.retype_by_copying(session, table, column, data_type)

    def comment_columns(self, session: Session, relation: Relation, described: Mapping[str, Config]) -> None:
        changes = [
            f"column {column.quoted} comment {self.literal(described[column.name.lower()]['description'])}"
            for column in self.columns(session, relation)
            if column.name.lower() in described
        ]
        if changes:
            session.execute(f"alter {kind_of(relation)} {relation.render()} alter {', '.join(changes)}")

    def can_refill(self, session: Session, table: Relation, config: Config) -> bool:
        return not (config.get("row_access_policy") or config.get("table_tag"))  # only CREATE applies these

    def refill(
        self, session: Session, table: Relation, rows: Relation, config: Config, own: OwnViews
    ) -> None:
        self.change_rows(session, self.overwrite_sql(session, table, rows, self.columns(session, table), {}))

    def keeps_grants(self, relation: Relation, config: Config) -> bool:
        return bool(config.get("copy_grants"))

    def current_grants(self, session: Session, relation: Relation) -> Iterable[Grant]:
        return [
            Grant(row["privilege"], quote(row["grantee_name"]))
            for row in catalog.records(session, f"show grants on {kind_of(relation)} {relation.render()}")
            if row["privilege"] != "OWNERSHIP" and row["granted_to"] == "ROLE"
        ]


def _kind(row: Mapping[str, str]) -> str:
    return "dynamic_table" if row.get("is_dynamic") == "Y" else row["kind"].lower()


def _change_tracking(config: Config) -> str:
    if (given := config.get("change_tracking")) is None:
        return ""
    if str(given).lower() not in ("true", "false"):
        raise SitegenError(f"`change_tracking` must be true or false, not '{given}'.")
    return f"change_tracking = {str(given).lower()}"
