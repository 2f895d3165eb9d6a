"""The base class of warehouses that run on a server, plugins included."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import ClassVar, NamedTuple

from sitegen.errors import SitegenError
from sitegen.manifest.results import Table
from sitegen.warehouse.base import Config, Warehouse, kind_of
from sitegen.warehouse.column import COPY_SUFFIX
from sitegen.warehouse.connection import (
    Access,
    ConnectionLost,
    DatabaseError,
    NotAQuery,
    NotSignedIn,
    PartlyDescribed,
)
from sitegen.warehouse.read_only import QueryRules
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session

_KEEP_THE_TYPE = "Cast it to its old type in the query, or rebuild the table with --full-refresh."


class Grant(NamedTuple):
    """A privilege and who holds it, both as they are written in SQL."""

    privilege: str
    grantee: str

    @property
    def folded(self) -> tuple[str, ...]:
        return tuple(part.strip('"').lower() for part in self)


class ServerWarehouse(Warehouse):
    """Adds the read-only guard and grants."""

    query_rules: ClassVar[QueryRules]
    # Configs that fail the node's build. Unlike `unsupported_configs`, they do not stop the parse.
    unbuildable_configs: ClassVar[tuple[str, ...]] = ()
    unsupported_fields: ClassVar[tuple[str, ...]] = ()  # of dbt's profile; they are refused on connecting
    schemas_described_at_once: ClassVar[int] = 1  # more needs a connection that threads can share

    def check_can_connect(self) -> None:
        for key in filter(self.profile.get, self.unsupported_fields):
            hint = "`sitegen docs generate --offline` makes the catalog without a connection."
            raise SitegenError(f"The {self.type} profile setting `{key}` is not supported.", hint=hint)

    def check_allowed(self, sql: str, access: Access) -> None:
        if not self.query_rules.allows(sql):
            raise NotAQuery

    @contextmanager
    def client_library(self) -> Iterator[None]:
        """Wrap the import of the client library, to say which extra to install if it is missing."""
        try:
            yield
        except ImportError as error:
            raise SitegenError(
                f"The client library for {self.type} is not installed ({error.name or error}).",
                hint=f"In the source that you installed sitegen from, run: pip install '.[{self.type}]'",
            ) from None

    def check_buildable(self, config: Config) -> None:
        if name := next(filter(config.get, self.unbuildable_configs), None):
            raise self.cannot_build(name)

    def cannot_build(self, setting: str) -> SitegenError:
        hint = "Build this model with dbt. `sitegen docs generate` can still describe it."
        return SitegenError(f"The config `{setting}` is not supported on {self.type}.", hint=hint)

    @abstractmethod
    def describe_schema(
        self, session: Session, database: str, schema: str, names: Collection[str]
    ) -> Mapping[str, Table]:
        """Describe those of `names` that exist; more may be returned. All names are in their stored form."""

    def describe(self, session: Session, relations: Mapping[str, Relation]) -> dict[str, Table]:
        wanted: dict[tuple[str, str], dict[str, str]] = {}
        for key, relation in relations.items():
            database, schema, name = self.stored_name(relation)
            wanted.setdefault((database, schema), {})[key] = name
        session.connection  # noqa: B018 (failing to connect is no fault of one schema)

        def read(place: tuple[str, str]) -> Mapping[str, Table] | DatabaseError:
            try:
                return self.describe_schema(session, *place, wanted[place].values())
            except DatabaseError as error:
                if isinstance(error, ConnectionLost | NotSignedIn) or session.cancelled:
                    raise
                return error

        tables: dict[str, Table] = {}
        causes, unknown = [], set[str]()
        with ThreadPoolExecutor(self.schemas_described_at_once) as pool:
            answers = (pool.map if self.schemas_described_at_once > 1 else map)(read, wanted)
            for (place, names), found in zip(wanted.items(), answers, strict=True):
                if isinstance(found, DatabaseError):
                    causes.append(f"The catalog of {'.'.join(place)} cannot be read: {found.cause}")
                    unknown.update(names)
                else:
                    tables |= {key: found[name] for key, name in names.items() if name in found}
        if causes:
            raise PartlyDescribed(causes, tables, unknown)
        return tables

    def retype_by_copying(self, session: Session, table: Relation, column: str, data_type: str) -> None:
        """Change a column's type where ALTER cannot: fill a new column, and only then drop the old one.

        The new column is also a lock, since only one of two overlapping runs can add it.
        """
        name, copy = self.quote(column), self.quote(column + COPY_SUFFIX)
        alter = f"alter table {table.render()}"
        session.execute(f"{alter} add column {copy} {data_type}")
        try:
            converted = self.expressions.cast(name, data_type)
            session.execute(f"update {table.render()} set {copy} = {converted} where true")
            session.execute(f"{alter} drop column {name}")
        except ConnectionLost:
            raise  # the DROP may yet take effect, and then the copy has the only values
        except DatabaseError as error:
            with session.cleaning_up():
                if any(each.name == column for each in self.columns(session, table)):
                    session.execute(f"{alter} drop column {copy}")
            cause = f"The column '{column}' of {table} cannot become {data_type}: {error.cause}"
            raise DatabaseError(cause, hint=_KEEP_THE_TYPE) from None
        self.rename_column(session, table, column + COPY_SUFFIX, column)

    def protected_column(self, table: Relation, column: str, data_type: str, protection: str) -> SitegenError:
        """The error for a column that `retype_by_copying` would leave unprotected."""
        return SitegenError(
            f"The column '{column}' of {table} can become {data_type} only by being copied, "
            f"which would lose its {protection}.",
            hint=_KEEP_THE_TYPE,
        )

    @abstractmethod
    def current_grants(self, session: Session, relation: Relation) -> Iterable[Grant]:
        """The grants on the relation, without the owner's."""

    def grant_sql(self, verb: str, relation: Relation, grant: Grant) -> str:
        direction = "to" if verb == "grant" else "from"
        return (
            f"{verb} {grant.privilege} on {kind_of(relation)} {relation.render()} {direction} {grant.grantee}"
        )

    def apply_grants(
        self, session: Session, relation: Relation, grants: Mapping[str, list[str]], revoke: bool
    ) -> bool:
        listed = (Grant(privilege, grantee) for privilege in grants for grantee in grants[privilege])
        wanted = {grant.folded: grant for grant in listed}
        held = {grant.folded: grant for grant in self.current_grants(session, relation)} if revoke else {}
        for verb, these, unless in (("revoke", held, wanted), ("grant", wanted, held)):
            for key in sorted(these.keys() - unless.keys()):
                session.execute(self.grant_sql(verb, relation, these[key]))
        return True


def whole_number(fields: Config, key: str, default: int | None = None) -> int | None:
    """Read a field that is a number, or a number as text, which is what `env_var` gives."""
    value = fields.get(key)
    if value is not None and not str(value).isdecimal():
        raise SitegenError(f"`{key}` must be a whole number, not '{value}'.")
    return default if value is None else int(value)


def is_on(fields: Config, key: str) -> bool:
    return str(fields.get(key)).lower() == "true"


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__
