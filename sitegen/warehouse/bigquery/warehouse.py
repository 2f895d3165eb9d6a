"""The BigQuery warehouse: its names, its catalog and the SQL that differs there."""

import json
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from itertools import chain, dropwhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sitegen.errors import SitegenError
from sitegen.manifest.config import as_list
from sitegen.manifest.results import Table
from sitegen.sqltext import split_statements, without_final_semicolon
from sitegen.warehouse.base import Config, OwnViews, kind_of
from sitegen.warehouse.bigquery import catalog, layout, nested
from sitegen.warehouse.bigquery.dialect import BigQueryColumn, BigQueryDialect
from sitegen.warehouse.bigquery.functions import FUNCTIONS
from sitegen.warehouse.bigquery.layout import Partitioning
from sitegen.warehouse.column import Column
from sitegen.warehouse.connection import Access, Connection, Reply
from sitegen.warehouse.read_only import QueryRules
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.row_changes import Replacement, insert_sql
from sitegen.warehouse.seed_file import SeedColumn, SeedFile
from sitegen.warehouse.server import Grant, ServerWarehouse
from sitegen.warehouse.session import Session

if TYPE_CHECKING:
    from google.auth.credentials import Credentials
    from google.cloud.bigquery import SchemaField

    from sitegen.warehouse.bigquery.connection import BigQueryConnection

_KINDS = {"VIEW": "view", "MATERIALIZED_VIEW": "materialized_view", "EXTERNAL": "external"}


class BigQuery(BigQueryDialect, ServerWarehouse):
    query_rules = QueryRules("bigquery")
    idle_configs = (
        "copy_materialization", "enable_list_inference", "enable_refresh", "intermediate_format",
        "max_staleness", "notebook_template_id", "refresh_interval_minutes", "submission_method",
    )  # fmt: skip
    idle_fields = (
        "compute_region", "dataproc_batch", "dataproc_cluster_name", "gcs_bucket",
        "job_link_info_level_log", "submission_method",
    )  # fmt: skip
    functions = FUNCTIONS
    can_replace = True
    has_transactions = has_transactional_ddl = has_sessions = False
    drops_table_for_view = False
    inserts_outside_batch = True
    incremental_strategies = ("append", "merge", "insert_overwrite", "microbatch")
    constraint_types = ("not_null", "primary_key", "foreign_key")
    key_constraint_suffix = "not enforced"
    unbuildable_configs = ("catalog_name", "catalog", "grant_access_to")
    unsupported_fields = (
        "workload_pool_provider_path",
        "service_account_impersonation_url",
        "token_endpoint",
    )
    session_configs = ("maximum_bytes_billed", "job_execution_timeout_seconds", "reservation")
    schemas_described_at_once = 8

    def __init__(self, profile: Config, base_dir: Path, flags: Config, quoting: Config) -> None:
        super().__init__(profile, base_dir, flags, quoting)
        self._credentials: Credentials | None = None

    def connect(self, access: Access) -> Connection:
        with self.client_library():
            from sitegen.warehouse.bigquery import connection, sign_in
        self._credentials = self._credentials or sign_in.credentials(self.profile, self.base_dir)
        return connection.BigQueryConnection(self.profile, self._credentials)

    @contextmanager
    def configured(self, session: Session, config: Config) -> Iterator[None]:
        api = _api(session)
        api.node_config = config
        try:
            yield
        finally:
            api.node_config = {}

    # Names

    def temporary(self, relation: Relation, suffix: str) -> Relation:
        return self.suffixed(relation, suffix).incorporate(type="table")

    # Looking

    def list_schemas(self, session: Session, in_database_of: Relation) -> list[str]:
        return _api(session).datasets(self.stored_name(in_database_of)[0])

    def list_relations(self, session: Session, schema: Relation) -> list[Relation]:
        project, dataset, _ = self.stored_name(schema)
        return [
            self.relation(project, dataset, table.table_id, _KINDS.get(table.table_type, "table"))
            for table in _api(session).tables(project, dataset)
        ]

    def columns(self, session: Session, relation: Relation) -> list[Column]:
        table = _api(session).table(self.stored_name(relation))
        return [*_columns(table.schema if table else ())]

    def query_columns(self, session: Session, sql: str) -> list[Column]:
        return self.query_columns_after(session, "", sql)

    def query_columns_after(self, session: Session, header: str, sql: str) -> list[Column]:
        reply = session.execute(f"{header}\nselect * from (\n{sql}\n) where false limit 0")
        return [*_columns(reply.types)]

    def describe_schema(
        self, session: Session, database: str, schema: str, names: Collection[str]
    ) -> Mapping[str, Table]:
        def run(sql: str) -> Sequence[tuple[Any, ...]]:
            session.log(sql)
            return (
                _api(session).execute(sql).rows
            )  # our own query needs no dry run to show that it only reads

        tables = catalog.describe_dataset(run, f"{self.quote(database)}.{self.quote(schema)}")
        return {name: table for name in names if (table := catalog.look_up(tables, name))}

    def last_modified(self, session: Session, relation: Relation) -> datetime | None:
        table = _api(session).table(self.stored_name(relation))
        return table.modified if table else None

    # SQL for the materializations

    def default_incremental_strategy(self, config: Config) -> str:
        return "merge"

    def create_sql(self, relation: Relation, config: Config, temporary: bool, columns: str = "") -> str:
        self.check_buildable(config)
        layout.check_batches_are_partitions(config)
        clauses = layout.view_clauses(config) if relation.is_view else layout.table_clauses(config, temporary)
        return " ".join([super().create_sql(relation, config, False, columns), *clauses])

    def create_with_columns_sql(
        self, relation: Relation, config: Config, columns: str, names: str, sql: str
    ) -> str:
        return f"{self.create_sql(relation, config, False, columns)} as\n{sql}"

    def declarations_sql(self, table: Relation, config: Config, sql: str) -> str:
        if "_dbt_max_partition" not in sql or not (partitioning := Partitioning.of(config)):
            return ""
        newest = f"select max({partitioning.field}) from {table} where {partitioning.field} is not null"
        return f"declare _dbt_max_partition {partitioning.data_type} default ({newest});\n"

    def drop_sql(self, relation: Relation) -> str:
        kind = "external table" if relation.type == "external" else kind_of(relation)
        return f"drop {kind} if exists {relation.render()}"

    def comment_sql(self, relation: Relation, column: str | None, text: str) -> str:
        subject = "" if column is None else f" alter column {self.quote(column)}"
        options = f"options(description={self.literal(text)})"
        return f"alter {kind_of(relation)} {relation.render()}{subject} set {options}"

    def index_sql(self, relation: Relation, name: str, index: Config) -> None:
        return None

    def overwrite_sql(
        self, session: Session, target: Relation, rows: Relation, columns: Sequence[Column], config: Config
    ) -> str:
        """Replaces the listed `partitions`, or else those that the new rows fall in."""
        if not (partitioning := Partitioning.of(config)):
            raise SitegenError("The insert_overwrite strategy needs a `partition_by` config.")
        start = partitioning.start_sql(partitioning.field)
        starts, conditions = as_list(config.get("partitions")), []
        if not starts:  # list them as constants, or BigQuery would scan every partition
            found = [value for (value,) in session.rows(f"select distinct {start} from {rows}")]
            starts = sorted(partitioning.value_sql(value) for value in found if value is not None)
            conditions = [f"{partitioning.field} is null"] if None in found else []
        conditions += [f"{start} in ({', '.join(starts)})"] if starts else []
        insert = insert_sql(target, rows, columns)
        return f"delete from {target} where {' or '.join(conditions)};\n{insert}" if conditions else insert

    def replace_batch_sql(self, session: Session, change: Replacement, in_batch: str, config: Config) -> str:
        """A batch replaces the partitions that its rows fall in, so that no others are scanned."""
        if not Partitioning.of(config):
            return super().replace_batch_sql(session, change, in_batch, config)
        return self.overwrite_sql(session, change.target, cast(Relation, change.rows), change.columns, config)

    def fixture_sql(self, value: object, column: Column) -> str:
        return nested.fixture_sql(value, cast(BigQueryColumn, column))

    def join_key_equals(self, left: str, right: str) -> str:
        return f"({left} = {right} or ({left} is null and {right} is null))"  # an outer join needs the `=`

    def required_filters(self, alias: str, config: Config) -> list[str]:
        if not (config.get("require_partition_filter") and (partitioning := Partitioning.of(config))):
            return []
        return [f"{alias}.{partitioning.field} is null or {alias}.{partitioning.field} is not null"]

    # Changing

    def replaces_in_place(self, session: Session, old: Relation, new: Relation, config: Config) -> bool:
        if not super().replaces_in_place(session, old, new, config):
            return False
        table = _api(session).table(self.stored_name(old)) if old.is_table else None
        return table is None or layout.is_laid_out_as(table, config)

    def can_swap(self, staging: Relation, old: Relation) -> bool:
        return not staging.is_view

    def swap(self, session: Session, staging: Relation, old: Relation, new: Relation, own: OwnViews) -> None:
        # A table with keys cannot be renamed, and a copy is free.
        session.execute(self.drop_sql(old))
        session.execute(f"create table {new.render()} copy {staging.render()}")
        session.execute(self.drop_sql(staging))

    def change_rows(self, session: Session, statements: str) -> Reply:
        # A transaction must be one script of DML, after any header. A script with more runs without one.
        changes = list(dropwhile(lambda each: not each.is_dml, split_statements(statements, "bigquery")))
        if len(changes) > 1 and all(each.is_dml for each in changes):
            start = changes[0].tokens[0].start
            header, body = statements[:start], without_final_semicolon(statements[start:], "bigquery")
            statements = f"{header}begin transaction;\n{body}\n;\ncommit transaction"
        return session.execute(statements)

    # BigQuery allows a table five changes of its metadata in ten seconds, so each is one statement.

    def add_columns(self, session: Session, table: Relation, columns: Sequence[Column]) -> None:
        changes = ", ".join(f"add column {column.quoted} {column.exact_type}" for column in columns)
        session.execute(f"alter table {table.render()} {changes}")

    def drop_columns(self, session: Session, table: Relation, columns: Sequence[Column]) -> None:
        changes = ", ".join(f"drop column {column.quoted}" for column in columns)
        session.execute(f"alter table {table.render()} {changes}")

    def align_nested_fields(self, session: Session, rows: Relation, table: Relation, config: Config) -> None:
        api, name = _api(session), self.stored_name(table)
        given = api.table(self.stored_name(rows)).schema
        if not any(field.fields for field in given):
            return
        new, stored = ([field.to_api_repr() for field in each] for each in (given, api.table(name).schema))
        if (widened := nested.with_new_fields(stored, new)) != stored:
            session.announce_change(f"-- new nested fields of {table}")
            api.change_schema(name, lambda _: widened)
        wanted = {column.name.lower(): column for column in _columns(api.table(name).schema)}
        changes = []
        for column in _columns(given):
            sql = nested.rearranged_sql(column.quoted, column, wanted.get(column.name.lower(), column))
            changes += [f"{sql} as {column.quoted}"] if sql != column.quoted else []
        if changes:
            query = f"select * replace ({', '.join(changes)}) from {rows}"
            session.execute(self.create_as_sql(rows, config, True, query))

    def retype(self, session: Session, table: Relation, column: str, data_type: str) -> None:
        for field in _api(session).table(self.stored_name(table)).schema:
            if field.name.lower() == column.lower() and _has_policy_tags(field):
                raise self.protected_column(table, column, data_type, "policy tags")
        self.retype_by_copying(session, table, column, data_type)

    def comment_columns(self, session: Session, relation: Relation, described: Mapping[str, Config]) -> None:
        session.announce_change(f"-- the descriptions of the columns of {relation}")
        _api(session).describe_fields(self.stored_name(relation), described)

    def insert_seed(self, session: Session, table: Relation, names: Sequence[str], seed: SeedFile) -> None:
        session.announce_change(f"-- a load job into {table}")
        keys = [column.name for column in seed.columns]
        seed = replace(seed, columns=list(map(_in_standard_form, seed.columns)))
        with tempfile.TemporaryFile() as file:
            for row in chain.from_iterable(seed.batches(10_000)):
                file.write(json.dumps(dict(zip(keys, row, strict=True))).encode() + b"\n")
            if seed.row_count:
                _api(session).load(self.stored_name(table), file)

    def can_refill(self, session: Session, table: Relation, config: Config) -> bool:
        return self.replaces_in_place(session, table, table, config)

    def refill(
        self, session: Session, table: Relation, rows: Relation, config: Config, own: OwnViews
    ) -> None:
        everything = " and ".join(self.required_filters("old", config)) or "true"
        self.change_rows(
            session,
            f"delete from {table} as old where {everything};\ninsert into {table} select * from {rows}",
        )
        for options in layout.table_options(config):  # this also puts off its expiry
            session.execute(f"alter table {table} set {options}")

    def keeps_grants(self, relation: Relation, config: Config) -> bool:
        return True

    def current_grants(self, session: Session, relation: Relation) -> Iterable[Grant]:
        project, dataset, name = self.stored_name(relation)
        location = _api(session).table((project, dataset, name)).location or "US"
        region = self.quote(f"region-{location.lower()}")
        rows = session.rows(
            "select privilege_type, grantee\n"
            f"from {self.quote(project)}.{region}.INFORMATION_SCHEMA.OBJECT_PRIVILEGES\n"
            f"where object_schema = {self.literal(dataset)} and object_name = {self.literal(name)}\n"
            "and not ends_with(grantee, ':' || session_user())"
        )
        return [Grant(*row) for row in rows]

    def grant_sql(self, verb: str, relation: Relation, grant: Grant) -> str:
        return super().grant_sql(
            verb, relation, Grant(self.quote(grant.privilege), self.literal(grant.grantee))
        )


def _api(session: Session) -> "BigQueryConnection":
    return cast("BigQueryConnection", session.connection)


def _in_standard_form(column: SeedColumn) -> SeedColumn:
    """Normalise a column's values. A load job refuses some spellings, such as a `Z` after a DATETIME."""
    if column.declared or column.kind not in ("date", "timestamp", "float8", "boolean"):
        return column
    return replace(column, value_sql=f"cast(cast({column.value_sql} as {column.kind}) as varchar)")


def _has_policy_tags(field: "SchemaField") -> bool:
    return bool(field.policy_tags and field.policy_tags.names) or any(map(_has_policy_tags, field.fields))


def _columns(fields: Iterable["SchemaField"]) -> list[BigQueryColumn]:
    return [BigQueryColumn.create_from_field(field) for field in fields]
