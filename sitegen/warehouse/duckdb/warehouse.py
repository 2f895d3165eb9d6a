"""What DuckDB can do."""

import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sitegen.confinement import can_confine
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Table
from sitegen.warehouse.base import Config, OwnViews, SideBySide, Trial, Warehouse
from sitegen.warehouse.column import Column
from sitegen.warehouse.connection import Access, Connection, DatabaseError, NotAQuery
from sitegen.warehouse.duckdb import catalog, files, foreign_keys
from sitegen.warehouse.duckdb.dialect import DuckDBColumn, DuckDBExpressions
from sitegen.warehouse.duckdb.functions import FUNCTIONS
from sitegen.warehouse.duckdb.prefetch import CatalogPrefetch
from sitegen.warehouse.duckdb.profile import DuckDBProfile
from sitegen.warehouse.duckdb.trial.copying import database_stamps
from sitegen.warehouse.duckdb.trial.folder import DuckDBTrial, discard
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.seed_file import SeedFile
from sitegen.warehouse.session import Session

if TYPE_CHECKING:
    import duckdb

_SHOWN_FIELDS = ("config_options", "extensions", "settings", "attach", "disable_transactions")


class DuckDB(Warehouse):
    type = "duckdb"
    column_class = DuckDBColumn
    expressions_class = DuckDBExpressions
    idle_configs = (
        "fast", "glue_database", "merge_returning_columns", "partition_by", "partition_columns",
        "partitioned_by", "sort_by", "sorted_by",
    )  # fmt: skip
    idle_fields = ("capabilities", "disable_transactions", "is_ducklake", "keep_open", "retries")
    functions = FUNCTIONS
    can_replace = True
    single_floats = ("float",)
    materializations = ("external", "table_function")
    unsupported_configs = ("plugin", "glue_register")
    required_fields = ()
    secret_fields = ("secrets", "motherduck_token")

    def __init__(self, profile: Config, base_dir: Path, flags: Config, quoting: Config) -> None:
        super().__init__(profile, base_dir, flags, quoting)
        self.settings = DuckDBProfile(profile, base_dir)
        self.database = str(profile.get("database") or self.settings.catalog)
        self.schema = str(profile.get("schema") or "main")
        self.is_local = self.settings.is_local
        self._database: duckdb.DuckDBPyConnection | None = None
        self._referenced: foreign_keys.References | None = None
        self._trial: DuckDBTrial | None = None
        self._prefetch: CatalogPrefetch | None = None
        self._opening = threading.Lock()

    def target_fields(self) -> dict[str, Any]:
        defaults = {"path": ":memory:", "external_root": "."}
        return {key: self.profile.get(key, defaults.get(key)) for key in (*defaults, *_SHOWN_FIELDS)}

    def location(self) -> list[object]:
        return [self.settings.portable_name(self.settings.path)]

    def attached_locations(self) -> list[object]:
        return [self.settings.portable_name(str(each["path"])) for each in self.settings.attachments]

    def credentials(self) -> list[str]:
        return self.settings.credentials()

    def check_can_connect(self) -> None:
        self.settings.check_supported()

    def begin_trial(self, folder: Path, root: Path) -> DuckDBTrial:
        self.check_can_connect()
        self.settings.check_database(self.database)
        return DuckDBTrial.begin(folder, root, self.settings)

    def side_by_side(self, folder: Path, clock: datetime) -> SideBySide:
        from sitegen.warehouse.duckdb.trial.side_by_side import DuckDBSideBySide

        return DuckDBSideBySide(self, self.settings, folder, clock)

    def current_trial(self, folder: Path, root: Path) -> DuckDBTrial | None:
        return DuckDBTrial.current(folder, root, self.settings) if self.is_local else None

    def files_stamp(self, trial: Trial | None) -> object:
        assert trial is None or isinstance(trial, DuckDBTrial)
        files = self.settings.database_files() if self.is_local else []
        return database_stamps(Path(trial.database(str(file))) if trial else file for file in files)

    def has_stored_tables(self, trial: Trial | None) -> bool:
        return self.settings.is_file and (trial is not None or Path(self.settings.path).exists())

    def discard_trial(self, folder: Path) -> None:
        discard(folder)

    @contextmanager
    def using(self, trial: Trial | None, runs_python: bool = False) -> Iterator[None]:
        assert trial is None or isinstance(trial, DuckDBTrial)
        self._trial, usual_temporary_folder = trial, tempfile.tempdir
        if trial and runs_python:
            trial.runs_python = True
            tempfile.tempdir = str(trial.scratch)  # the only kind of folder that Python models may write in
        try:
            yield
        finally:
            self._trial, tempfile.tempdir = None, usual_temporary_folder

    @contextmanager
    def prefetching(self, trial: Trial | None) -> Iterator[None]:
        with self.using(trial):
            self._prefetch = CatalogPrefetch(self) if self.is_local else None
            try:
                yield
            finally:
                self.close()

    def why_python_cannot_run(self) -> str | None:
        if self._trial is None or can_confine():
            return None
        return "This system cannot keep Python code from writing files, so only --build runs Python models."

    def connect(self, access: Access) -> Connection:
        from sitegen.warehouse.duckdb.connection import DuckDBConnection, open_database

        self.check_can_connect()
        self.settings.check_database(self.database)
        with self._opening:
            self._database = self._database or open_database(self.settings, access, self._trial)
            return DuckDBConnection(self._database, self.settings, access, self._trial)

    def check_allowed(self, sql: str, access: Access) -> None:
        from sitegen.warehouse.duckdb.parser import is_only_queries

        if not is_only_queries(sql):
            raise NotAQuery

    def close(self) -> None:
        if self._prefetch:
            self._prefetch.wait()
        if self._database:
            from sitegen.warehouse.duckdb.connection import close_database

            close_database(self._database, self._trial)
            self._database = self._referenced = None

    def adapter_methods(self, session: Callable[[], Session | None]) -> Mapping[str, Callable[..., object]]:
        def location_exists(location: str) -> bool:
            live = session()
            return bool(live and live.rows(f"select count(*) from glob({self.literal(location)})")[0][0])

        return {
            "is_motherduck": lambda: self.settings.path.startswith(("md:", "motherduck:")),
            "external_root": lambda: self.target_fields()["external_root"],
            "location_exists": location_exists,
        }

    def fold(self, name: str, quoted: bool) -> str:
        return name.lower()

    def relation_of(self, node: Node) -> Relation:
        relation = super().relation_of(node)
        location = files.source_location(node) if node.resource_type == "source" else None
        return replace(relation, external=location) if location else relation

    def overwrites_source(self, node: Node, source: Node, location: str | None = None) -> bool:
        if not (read := files.source_location(source)):
            return super().overwrites_source(node, source)
        return node.materialized == "external" and self.file_target(node, location).is_read_by(read)

    def file_target(self, node: Node, location: str | None) -> files.ExternalFile:
        root = self.profile.get("external_root") or "."
        file = files.ExternalFile.of(node.config, location, f"{root}/{node.alias}", self.base_dir)
        return replace(file, trial=self._trial)

    def table_function_sql(self, function: Relation, parameters: Sequence[str], sql: str) -> str:
        return f"create or replace function {function}({', '.join(parameters)}) as table (\n{sql}\n)"

    def list_schemas(self, session: Session, in_database_of: Relation) -> list[str]:
        database = self.literal(self.stored_name(in_database_of)[0])
        sql = f"select schema_name from duckdb_schemas() where lower(database_name) = {database}"
        return [name for (name,) in session.rows(sql)]

    def list_relations(self, session: Session, schema: Relation) -> list[Relation]:
        return [
            self.relation(schema.database, schema.schema, name, kind)
            for name, kind in catalog.relations_in(session, self.stored_name(schema)[:2])
        ]

    def columns(self, session: Session, relation: Relation) -> list[Column]:
        try:
            return self.query_columns(session, f"select * from {relation.render()}")
        except DatabaseError as error:
            if error.cause.startswith(("Catalog Error", "Binder Error: Catalog")):
                return []
            raise

    def query_columns(self, session: Session, sql: str) -> list[Column]:
        return [DuckDBColumn(name, dtype) for name, dtype, *_ in session.rows(f"describe (\n{sql}\n)")]

    def describe(self, session: Session, relations: Mapping[str, Relation]) -> dict[str, Table]:
        stored = self._prefetch.tables(session) if self._prefetch else None
        self._prefetch = None
        return catalog.describe(session, relations, stored or catalog.stored_tables(session))

    def small_tables(self, session: Session) -> set[tuple[str, ...]]:
        return catalog.small_tables(session) if self.is_local else set()

    def count_rows(self, session: Session, tables: Mapping[str, Relation]) -> dict[str, int]:
        return catalog.count_rows(session, tables) if self.is_local else {}

    def create_sql(self, relation: Relation, config: Config, temporary: bool, columns: str = "") -> str:
        head = super().create_sql(relation, config, temporary, columns)
        properties = config.get("table_properties") if relation.is_table and not temporary else None
        return f"{head} {properties}" if properties else head

    def repeats_count(self, column: str, relation: Relation) -> str:
        import duckdb

        if not duckdb.__version__.startswith("1."):
            return super().repeats_count(column, relation)
        # There, count(distinct) ignores a column's collation.
        groups = f"select 1 from {relation} where {column} is not null group by {column}"
        return f"count({column}) - (select count(*) from ({groups}))"

    def exact_text(self, sql: str, column: Column) -> str:
        is_map = column.dtype.startswith("MAP(") and column.dtype.endswith(")")  # its order means nothing
        sql = f"map_from_entries(list_sort(map_entries({sql})))" if is_map else sql
        return f'cast({sql} as text) collate "C"'

    def checksum(self, sql: str) -> str:
        return f"sum(hash({sql}))"

    def foreign_key_target(self, relation: Relation) -> Relation:
        return relation.include(database=False)  # DuckDB 1.5 refuses a database here, even the table's own

    @contextmanager
    def replacing(self, session: Session, old: Relation, own: OwnViews) -> Iterator[None]:
        if self._referenced is None:
            # On another connection: a query now would fix this transaction's view before it has the lock.
            with closing(Session(self, session.access, lambda _, sql: session.log(sql))) as other:
                self._referenced = foreign_keys.references(other)
        with foreign_keys.dependents_set_aside(session, old, self._referenced, own):
            yield

    def insert_seed(self, session: Session, table: Relation, names: Sequence[str], seed: SeedFile) -> None:
        session.execute(f"insert into {table.render()} {seed.select_sql()}")

    def run_python(self, session: Session, code: str, dbt: Any, into: Relation, temporary: bool) -> None:
        from sitegen.warehouse.duckdb.python_models import run_python

        folders = [self.settings.locate(path) for path in self.profile.get("module_paths") or []]
        run_python(session, code, dbt, self.create_sql(into, {}, temporary), folders)
