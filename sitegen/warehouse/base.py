"""What a warehouse's engine must say about itself. The defaults are standard SQL."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Table
from sitegen.sqltext import is_one_statement
from sitegen.warehouse.column import Column
from sitegen.warehouse.connection import Access, Connection, Reply
from sitegen.warehouse.dialect import Config as Config
from sitegen.warehouse.dialect import Dialect
from sitegen.warehouse.functions import FunctionSupport
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.row_changes import NewVersions, Replacement, insert_sql
from sitegen.warehouse.seed_file import SeedFile
from sitegen.warehouse.session import Session


class OwnViews(Protocol):
    """The project's views. Unlike anyone else's, they can be built again if they have to be dropped."""

    def __contains__(self, view: Relation) -> bool: ...

    def report_dropped(self, view: Relation, reason: str) -> None: ...


class FileTarget(Protocol):
    """The file or folder that an `external` model is written to."""

    def write(self, session: Session, rows: Relation) -> tuple[int, str]:
        """Gives the number of rows, and the query that reads them back."""

    def read_sql(self) -> str: ...


class Trial(Protocol):
    """Copies of a local warehouse's files, in which a project can run without changing the originals."""

    @property
    def has_side_effects(self) -> bool:
        """Whether a hook or a template may have changed rows in it, which building again would not undo."""

    def note_side_effects(self) -> None: ...

    def allow_unmerged_log(self) -> None:
        """Closing may leave the changes in the write-ahead log, for each reader to replay."""

    @property
    def id(self) -> str: ...

    @property
    def is_first_build(self) -> bool:
        """Whether there was no database to copy, so that the trial's can become the project's own."""

    def move_into_place(self) -> bool:
        """After a first build, once it is closed. False if a database has appeared there meanwhile."""


# How a new relation gets its name: by being created under it, by being built under another and swapped in,
# by being created after the old one is dropped, or not at all.
Placement = Literal["in_place", "swap", "drop_first", "keep_old"]


class SideBySide(Protocol):
    """Trials that share one clock, and whose rows can be compared. `close` deletes those so far."""

    def begin(self, warehouse: "Warehouse", root: Path) -> Trial: ...

    def keep(self, trial: Trial, session: Session, relation: Relation) -> Relation:
        """While the trial is open. Gives the name under which `reading` will find the relation's rows."""

    def reading(self) -> AbstractContextManager[Session]:
        """Once the trials are closed."""

    def may_vary(self, session: Session, code: Mapping[str, str]) -> set[str]:
        """The keys of the SQL that could give other rows when it runs again on the same data."""

    def is_current(self) -> bool:
        """Whether no original has changed since it was copied."""

    def close(self) -> None: ...


SMALL_TABLE_ROWS = 20_000  # a scan of so many takes less time than planning its query


class Warehouse(Dialect, ABC):
    """A dialect with an engine: sessions, the catalog, and the staging, merging and swapping of tables.

    It is made without connecting, and without importing the client library.
    """

    has_engine: ClassVar[bool] = True
    can_replace: ClassVar[bool] = False  # has an atomic `create or replace table`
    can_rename_indexed_tables: ClassVar[bool] = False
    has_transactions: ClassVar[bool] = True  # that span several requests
    has_transactional_ddl: ClassVar[bool] = True
    has_sessions: ClassVar[bool] = True  # in which what a `sql_header` sets up lasts for later requests
    has_query_tags: ClassVar[bool] = False
    drops_leading_comments: ClassVar[bool] = False  # from its query history
    drops_table_for_view: ClassVar[bool] = True  # otherwise that takes a full refresh
    session_configs: ClassVar[tuple[str, ...]] = ()  # those that change how a node's queries are sent
    comments_view_columns_on_create: ClassVar[bool] = False  # and at no later time
    merges_batches: ClassVar[bool] = False  # `microbatch` goes by `unique_key`, and not by the batch's time
    inserts_outside_batch: ClassVar[bool] = False  # a microbatch keeps new rows whose time is not in it
    incremental_strategies: ClassVar[tuple[str, ...]] = ("append", "delete+insert", "merge", "microbatch")
    constraint_types: ClassVar[tuple[str, ...]] = (
        "check",
        "not_null",
        "unique",
        "primary_key",
        "foreign_key",
    )
    key_constraint_suffix: ClassVar[str] = ""
    materializations: ClassVar[tuple[str, ...]] = ()  # beyond view, table and incremental
    # Of dbt's adapter: the configs and profile fields that have no effect here, and so give a warning.
    idle_configs: ClassVar[tuple[str, ...]] = ()
    idle_fields: ClassVar[tuple[str, ...]] = ()
    functions: ClassVar[FunctionSupport | None] = None
    unsupported_configs: ClassVar[tuple[str, ...]] = ()  # dbt's, which would change the result if ignored

    is_local = False  # all that it holds is on this machine, and it can begin a trial
    autocommits = False  # hooks and `statement` blocks run outside any transaction that they do not begin

    # Connections

    def check_can_connect(self) -> None:
        """Refuse a target that can be described but not opened. Called before anything runs."""

    def attached_locations(self) -> list[object]:
        """The same for other databases that queries can read. A change here outdates passes."""
        return []

    @abstractmethod
    def connect(self, access: Access) -> Connection: ...

    @abstractmethod
    def check_allowed(self, sql: str, access: Access) -> None:
        """Raise a DatabaseError for a statement that goes beyond READ access."""

    def close(self) -> None:
        """Release what the connections shared."""

    @contextmanager
    def configured(self, session: Session, config: Config) -> Iterator[None]:
        """Apply a node's session settings while it runs."""
        yield

    def tag_queries(self, session: Session, tag: object) -> None:
        """Where it `has_query_tags`. An empty tag removes the session's."""
        raise SitegenError(f"{self.type} has no query tags.")

    def current_query_tag(self, session: Session) -> str | None:
        return None

    # Trials, for a warehouse that `is_local`. `root` is the project's folder.

    def begin_trial(self, folder: Path, root: Path) -> Trial:
        """Replaces whatever `folder` holds with fresh copies."""
        raise SitegenError(
            f"A {self.type} warehouse cannot be copied for a trial.", hint="Use --build or --no-build."
        )

    def side_by_side(self, folder: Path, clock: datetime) -> SideBySide:
        """Replaces whatever `folder` holds."""
        raise SitegenError(f"A {self.type} warehouse cannot be copied for a trial.")

    def current_trial(self, folder: Path, root: Path) -> Trial | None:
        """The trial in `folder`, unless an original has changed since it was copied."""
        return None

    def files_stamp(self, trial: Trial | None) -> object:
        """Changes when the files of a local database, or the trial's copies, do. None on a server."""
        return None

    def has_stored_tables(self, trial: Trial | None) -> bool:
        """False if the database, or the trial's copy, is in memory or does not exist."""
        return True

    def discard_trial(self, folder: Path) -> None:
        """Delete the trial in `folder`, if there is one."""

    def using(self, trial: Trial | None, runs_python: bool = False) -> AbstractContextManager[None]:
        """Within it, connections go to the trial's copies."""
        return nullcontext()

    def prefetching(self, trial: Trial | None) -> AbstractContextManager[None]:
        """Within it, the catalog may be read ahead of a READ connection, while the caller is busy."""
        return nullcontext()

    def why_python_cannot_run(self) -> str | None:
        """The reason to leave Python models as they stand, where there is one."""
        return None

    # Names

    def suffixed(self, relation: Relation, suffix: str) -> Relation:
        """A neighbour whose name ends in `suffix` and fits the length limit."""
        name = relation.identifier or ""
        if self.max_identifier_length and len((name + suffix).encode()) > self.max_identifier_length:
            import zlib

            suffix = f"_{zlib.crc32(name.encode()):08x}{suffix}"
            name = name.encode()[: self.max_identifier_length - len(suffix)].decode(errors="ignore")
        return relation.incorporate({"identifier": name + suffix})

    def temporary(self, relation: Relation, suffix: str) -> Relation:
        """A name for a table that lasts no longer than the session."""
        return self.suffixed(relation, suffix).incorporate({"database": None, "schema": None}, type="table")

    def overwrites_source(self, node: Node, source: Node, location: str | None = None) -> bool:
        """Whether building the node replaces what the source names. See `file_target` for `location`."""
        is_relation = node.materialized != "table_function"
        return is_relation and self.stored_name(self.relation_of(node)) == self.stored_name(
            self.relation_of(source)
        )

    def file_target(self, node: Node, location: str | None) -> FileTarget:
        """For an `external` model. `location` is its config of that name, with the Jinja rendered."""
        raise SitegenError(f"External models are not supported on {self.type}.")

    # Looking

    @abstractmethod
    def list_schemas(self, session: Session, in_database_of: Relation) -> list[str]: ...

    @abstractmethod
    def list_relations(self, session: Session, schema: Relation) -> list[Relation]:
        """With their types, and spelled so that `stored_name` is right."""

    @abstractmethod
    def columns(self, session: Session, relation: Relation) -> list[Column]:
        """Empty when the relation does not exist. Must not spoil an open transaction."""

    @abstractmethod
    def query_columns(self, session: Session, sql: str) -> list[Column]: ...

    def query_columns_after(self, session: Session, header: str, sql: str) -> list[Column]:
        """For a query that needs what its `sql_header` sets up."""
        session.execute(header)
        return self.query_columns(session, sql)

    @abstractmethod
    def describe(self, session: Session, relations: Mapping[str, Relation]) -> dict[str, Table]:
        """Those that exist, under the same keys, in a few queries for them all."""

    def small_tables(self, session: Session) -> set[tuple[str, ...]]:
        """The stored names of those with at most SMALL_TABLE_ROWS, where that is cheap to find out."""
        return set()

    def count_rows(self, session: Session, tables: Mapping[str, Relation]) -> dict[str, int]:
        """Exact counts for tables that `describe` left without one, where counting is free."""
        return {}

    def last_modified(self, session: Session, relation: Relation) -> datetime | None:
        """For the freshness of a source with no `loaded_at_field`, where the warehouse keeps track."""
        return None

    def last_modified_together(
        self, session: Session, relations: Sequence[Relation]
    ) -> Mapping[tuple[str, ...], datetime]:
        """The same by stored name, for relations of one database, where one query can tell for them all."""
        return {}

    # SQL for the materializations

    def default_incremental_strategy(self, config: Config) -> str:
        return "delete+insert"

    def incremental_strategy(self, config: Config) -> str:
        given = str(config.get("incremental_strategy") or "default")
        return self.default_incremental_strategy(config) if given == "default" else given

    def create_sql(self, relation: Relation, config: Config, temporary: bool, columns: str = "") -> str:
        """The head of a CREATE for the relation's type, up to but not including `as (query)`."""
        words = ["create", "or replace" * self.can_replace, "temporary" * temporary, kind_of(relation)]
        return " ".join(filter(None, [*words, relation.render(), columns]))

    def create_as_sql(self, relation: Relation, config: Config, temporary: bool, sql: str) -> str:
        return f"{self.create_sql(relation, config, temporary)} as (\n{sql}\n)"

    def create_view_sql(self, view: Relation, config: Config, columns: str, comment: str, sql: str) -> str:
        """Also for a materialized view. `comment` is for where `comment_sql` cannot set it afterwards."""
        return f"{self.create_sql(view, config, False, columns)} as (\n{sql}\n);"

    def create_with_columns_sql(
        self, relation: Relation, config: Config, columns: str, names: str, sql: str
    ) -> str:
        """A table with declared columns and constraints, filled from a query that gives `names`."""
        head = self.create_sql(relation, config, False, columns)
        return f"{head};\ninsert into {relation.render()} ({names})\n{sql}"

    def declarations_sql(self, table: Relation, config: Config, sql: str) -> str:
        """Variables that the query of an incremental model expects to find declared."""
        return ""

    def table_function_sql(self, function: Relation, parameters: Sequence[str], sql: str) -> str:
        """Where `materializations` has `table_function`."""
        raise SitegenError(f"Table functions are not supported on {self.type}.")

    def create_schema_sql(self, schema: Relation) -> str:
        return f"create schema if not exists {schema}"

    def drop_schema_sql(self, schema: Relation) -> str:
        return f"drop schema if exists {schema} cascade"

    def drop_sql(self, relation: Relation) -> str:
        return f"drop {kind_of(relation)} if exists {relation.render()}"

    def rename_sql(self, relation: Relation, to: Relation) -> str:
        name = to.include(database=False, schema=False).render()
        return f"alter {kind_of(relation)} {relation.render()} rename to {name}"

    def comment_sql(self, relation: Relation, column: str | None, text: str) -> str:
        subject = f"{kind_of(relation)} {relation.render()}"
        if column is not None:
            subject = f"column {relation.render()}.{self.quote(column)}"
        return f"comment on {subject} is {self.literal(text)}"

    def index_sql(self, relation: Relation, name: str, index: Config) -> str | None:
        """None where there are no indexes."""
        unique, method = "unique " * bool(index.get("unique")), index.get("type")
        using = f" using {method}" if method else ""
        columns = ", ".join(index["columns"])
        return f"create {unique}index {self.quote(name)} on {relation.render()}{using} ({columns})"

    def overwrite_sql(
        self, session: Session, target: Relation, rows: Relation, columns: Sequence[Column], config: Config
    ) -> str:
        """The `insert_overwrite` strategy."""
        return f"delete from {target} where true;\n{insert_sql(target, rows, columns)}"

    def replace_keys_sql(self, change: Replacement, key: str | Sequence[str]) -> str:
        """The `delete+insert` strategy. The key is an expression, or a list of columns."""
        if isinstance(key, str):
            return change.delete_insert_sql(f"({key}) in (select {key} from {change.rows})")
        new, old = "DBT_INTERNAL_SOURCE", change.alias or change.target.render()
        match = self.keys_match([f"{new}.{name}" for name in key], [f"{old}.{name}" for name in key])
        return change.delete_insert_sql(f"exists (select 1 from {change.rows} as {new} where {match})")

    def replace_batch_sql(self, session: Session, change: Replacement, in_batch: str, config: Config) -> str:
        """The `microbatch` strategy. The rows to delete are those that are `in_batch`."""
        return change.delete_insert_sql(in_batch)

    def add_versions_sql(self, change: NewVersions) -> str:
        return change.update_insert_sql()

    @property
    def matches_null_keys(self) -> bool:
        return bool(self.flags.get("enable_truthy_nulls_equals_macro"))

    def keys_match(self, left: Sequence[str], right: Sequence[str]) -> str:
        """A null part of a composite key matches a null, but by default an all-null key matches nothing."""
        same = map(self.join_key_equals, left, right)
        if self.matches_null_keys:
            return " and ".join(same)
        if len(left) == 1:
            return f"{left[0]} = {right[0]}"
        return " and ".join([*same, "(" + " or ".join(f"{key} is not null" for key in left) + ")"])

    def join_key_equals(self, left: str, right: str) -> str:
        """Null-safe too, in a form that the database can join on."""
        return self.null_safe_equals(left, right)

    def repeats_count(self, column: str, relation: Relation) -> str:
        """An aggregate over the relation that is 0 exactly when no value of the column repeats."""
        return f"count({column}) - count(distinct {column})"

    def foreign_key_target(self, relation: Relation) -> Relation:
        return relation

    def required_filters(self, alias: str, config: Config) -> list[str]:
        """Conditions, always true, without which the database would refuse to scan the table."""
        return []

    # Changing

    @contextmanager
    def replacing(self, session: Session, old: Relation, own: OwnViews) -> Iterator[None]:
        """Keep whatever depends on `old` while it is dropped and made again."""
        yield

    def altering(self, session: Session, relation: Relation, own: OwnViews) -> AbstractContextManager[None]:
        """Look after the views that would keep the relation, or one of its columns, from going."""
        return nullcontext()

    def reinserting(self, session: Session, table: Relation, own: OwnViews) -> AbstractContextManager[None]:
        """Keep the rows that refer to those which `delete+insert` deletes and puts back."""
        return nullcontext()

    def free_constraint_names(self, session: Session, old: Relation, names: Sequence[str]) -> None:
        """Let the table that will replace `old` use these names while both exist."""

    def replaces_in_place(self, session: Session, old: Relation, new: Relation, config: Config) -> bool:
        """Whether `create or replace` can turn the one into the other."""
        return self.can_replace and old.type == new.type

    def placement(
        self, session: Session, old: Relation | None, new: Relation, config: Config, in_steps: bool
    ) -> Placement:
        """How `new` is put in place. With `in_steps`, it may be created empty and then filled."""
        if old is None:
            return "in_place"
        is_exposed = in_steps and self.has_transactional_ddl  # the others create and fill in one statement
        return "in_place" if self.replaces_in_place(session, old, new, config) and not is_exposed else "swap"

    def can_swap(self, staging: Relation, old: Relation) -> bool:
        """Otherwise `old` is dropped, and the new relation is created again under its name."""
        return True

    def swap(self, session: Session, staging: Relation, old: Relation, new: Relation, own: OwnViews) -> None:
        """Put `staging` in the place of `old`, under the name `new`."""
        session.execute(self.drop_sql(old))
        session.execute(self.rename_sql(staging, new))

    def take_turn(self, session: Session, table: Relation) -> None:
        """Make other runs that add to the table wait until the session commits, where there are locks."""

    def change_rows(self, session: Session, statements: str) -> Reply:
        """Run inserts, updates and deletes so that all take effect or none."""
        if self.has_transactional_ddl:
            session.begin()
            return session.execute(statements)
        session.commit()  # DDL since the last `begin` will have ended that transaction unseen
        with nullcontext() if is_one_statement(statements, self.type) else session.transaction():
            return session.execute(statements)

    def add_columns(self, session: Session, table: Relation, columns: Sequence[Column]) -> None:
        for column in columns:
            session.execute(f"alter table {table.render()} add column {column.quoted} {column.exact_type}")

    def drop_columns(self, session: Session, table: Relation, columns: Sequence[Column]) -> None:
        for column in columns:
            session.execute(f"alter table {table.render()} drop column {column.quoted}")

    def rename_column(self, session: Session, table: Relation, column: str, to: str) -> None:
        session.execute(
            f"alter table {table.render()} rename column {self.quote(column)} to {self.quote(to)}"
        )

    def align_nested_fields(self, session: Session, rows: Relation, table: Relation, config: Config) -> None:
        """Give the table the new fields of the structs in `rows`, and those structs the table's layout."""

    def retype(self, session: Session, table: Relation, column: str, data_type: str) -> None:
        name = self.quote(column)
        session.execute(f"alter table {table.render()} alter column {name} type {data_type}")

    def comment_columns(self, session: Session, relation: Relation, described: Mapping[str, Config]) -> None:
        """`described` holds the columns' properties, by their names in lower case."""
        statements = [
            self.comment_sql(relation, column.name, described[column.name.lower()]["description"])
            for column in self.columns(session, relation)
            if column.name.lower() in described
        ]
        if statements:
            session.execute(";\n".join(statements))

    def keeps_grants(self, relation: Relation, config: Config) -> bool:
        """Whether a relation that was just replaced has the grants of the old one."""
        return False

    def apply_grants(
        self, session: Session, relation: Relation, grants: Mapping[str, list[str]], revoke: bool
    ) -> bool:
        """With `revoke`, take all others away. False where there are no grants."""
        return False

    def can_refill(self, session: Session, table: Relation, config: Config) -> bool:
        """Whether a seed's table, if its columns are right, can meet the config without being replaced."""
        return True

    def refill(
        self, session: Session, table: Relation, rows: Relation, config: Config, own: OwnViews
    ) -> None:
        """Replace all rows with those of a table with the same columns, atomically."""
        self.change_rows(
            session, f"delete from {table} where true;\ninsert into {table} select * from {rows}"
        )

    def keeping_access(self, session: Session, old: Relation) -> AbstractContextManager[None]:
        """Around replacing a relation that dbt would have kept, and its grants with it."""
        return nullcontext()

    def insert_seed(self, session: Session, table: Relation, names: Sequence[str], seed: SeedFile) -> None:
        for rows in seed.batches(5_000):
            values = ",\n".join(
                "(" + ", ".join("null" if text is None else self.literal(text) for text in row) + ")"
                for row in rows
            )
            session.execute(f"insert into {table.render()} ({', '.join(names)}) values\n{values}")

    def run_python(self, session: Session, code: str, dbt: Any, into: Relation, temporary: bool) -> None:
        raise SitegenError(f"Python models are not supported on {self.type}.")


def kind_of(relation: Relation) -> str:
    return (relation.type or "table").replace("_", " ")
