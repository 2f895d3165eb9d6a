"""All that parsing and compiling need to know of a warehouse. The defaults are standard SQL."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.warehouse.column import Column
from sitegen.warehouse.expressions import Expressions
from sitegen.warehouse.relation import CTE_PREFIX, Policy, Relation, closing_quote

if TYPE_CHECKING:
    from sitegen.warehouse.session import Session

Config = Mapping[str, Any]
AdapterMethods = Mapping[str, Callable[..., object]]
SessionIfAny = Callable[[], "Session | None"]

_LOCATION_FIELDS = ("host", "server", "port", "account", "api_endpoint")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})
_THREE_PARTS, _TWO_PARTS = Policy(), Policy(database=False)


class Dialect:
    """A profile's target, and how names, types and the `dbt.*` macros are written there."""

    type: ClassVar[str]
    column_class: ClassVar[Any] = Column
    expressions_class: ClassVar[Any] = Expressions
    relation_class: ClassVar[Any] = Relation
    relation_quote: ClassVar[str] = ""  # where it is not the column class's
    default_quoting: ClassVar[Policy] = Policy()
    has_databases: ClassVar[bool] = True  # otherwise a name is `schema.table`
    dispatch_parents: ClassVar[tuple[str, ...]] = ()  # whose `x__macro` is tried before `default__macro`
    config_aliases: ClassVar[Mapping[str, str]] = {}  # other spellings in configs, sources and `quoting`
    # Methods of dbt's adapter that ask the warehouse. Templates can be parsed with them, but not compiled.
    unanswered_methods: ClassVar[tuple[str, ...]] = ()
    max_identifier_length: ClassVar[int | None] = None
    has_unicode_names: ClassVar[bool] = True  # that need no quotes
    has_nested_columns: ClassVar[bool] = False  # so `address.zip` in a contract is a field of a struct
    subqueries_need_alias: ClassVar[bool] = False
    double_type: ClassVar[str] = "double precision"
    partitions_by_floats: ClassVar[bool] = True  # in a window
    single_floats: ClassVar[tuple[str, ...]] = ("real",)  # the types of four bytes
    quotes_seed_columns: ClassVar[bool] = True
    seed_types: ClassVar[Mapping[str, str]] = {}  # for the kinds in `seed_file` that it spells otherwise

    profile_aliases: ClassVar[Mapping[str, str]] = {}  # other spellings of a field
    profile_defaults: ClassVar[Config] = {}
    required_fields: ClassVar[tuple[str, ...]] = ("database", "schema")
    shown_fields: ClassVar[tuple[str, ...]] = ()  # visible to templates in `target`
    secret_fields: ClassVar[tuple[str, ...]] = ()  # masked in logs and messages, and not read offline

    def __init__(self, profile: Config, base_dir: Path, flags: Config, quoting: Config) -> None:
        self.profile = self.profile_fields(profile)
        self.base_dir = base_dir  # where the profile's relative paths start
        self.flags = flags
        self.quoting = self.default_quoting.updated(self.unaliased(quoting))
        self.expressions: Expressions = self.expressions_class(self.column_class, flags)
        for key in self.required_fields:
            if key not in self.profile:
                spellings = [key, *(alias for alias, meant in self.profile_aliases.items() if meant == key)]
                raise SitegenError(f"A {self.type} target needs `{'` or `'.join(spellings)}`.")
        self.database, self.schema = (str(self.profile.get(key, "")) for key in ("database", "schema"))

    # The profile

    @classmethod
    def profile_fields(cls, profile: Config) -> dict[str, Any]:
        """The fields that are set, under their main spelling, with the defaults filled in."""
        given = {key: value for key, value in profile.items() if value not in (None, "")}
        return {**cls.profile_defaults, **{cls.profile_aliases.get(key, key): given[key] for key in given}}

    @classmethod
    def is_secret(cls, field: str) -> bool:
        return cls.profile_aliases.get(field, field) in cls.secret_fields

    def target_fields(self) -> dict[str, Any]:
        """What templates see as `target`, besides name, type, threads, database and schema."""
        shown = {key: self.profile.get(key) for key in (*self.shown_fields, "database", "schema")}
        return shown | {alias: shown[key] for alias, key in self.profile_aliases.items() if key in shown}

    def location(self) -> list[object]:
        """What tells this database from any other with the same name. Results count only where they ran."""
        return [self.profile.get(key) for key in _LOCATION_FIELDS]

    def credentials(self) -> list[str]:
        """Values to mask wherever they would be shown or logged."""
        return [str(self.profile[key]) for key in self.secret_fields if key in self.profile]

    def adapter_methods(self, session: SessionIfAny) -> AdapterMethods:
        """What templates can call on `adapter` for this warehouse alone. Parsing has no session."""

        def unanswered(name: str, *_: object, **__: object) -> None:
            if live := session():
                live.connection  # noqa: B018 (offline, the reason is that there is no database)
                raise SitegenError(f"`adapter.{name}` is not supported on {self.type}.")

        return {name: partial(unanswered, name) for name in self.unanswered_methods}

    # Names

    def unaliased(self, settings: Config) -> dict[str, Any]:
        """With `project` as `database`, and so on. Of two spellings of one key, the later counts."""
        return {self.config_aliases.get(key, key): value for key, value in settings.items()}

    def schema_name(self, custom: str, vars: Config) -> str:
        """Where a node with a `schema` config goes, unless the project has a macro for that."""
        return f"{self.schema}_{custom}"

    def source_place(self, name: str, database: str, schema: str) -> tuple[str | None, str]:
        """The database and schema of a source. Those that it does not give are empty."""
        return (database or self.database or None) if self.has_databases else None, schema or name

    def quote(self, identifier: str) -> str:
        return str(self.column_class.quote_name(identifier))

    def literal(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def fold(self, name: str, quoted: bool) -> str:
        """The form in which two spellings of one name are equal."""
        return name if quoted else name.lower()

    def fold_column(self, name: str) -> str:
        """The same, for a column's name as the database reports it."""
        return self.fold(name, quoted=True)

    def stored_name(self, relation: Relation) -> tuple[str, ...]:
        database = (relation.database or self.database) if self.has_databases else ""
        names = (database, relation.schema or "", relation.identifier or "")
        return tuple(map(self._stored_part, names, relation.quote_policy))

    def _stored_part(self, name: str, quoted: bool) -> str:
        """A name may bring its own quotes, as in `identifier: '"Orders"'`."""
        opening = self._quote_character
        if not quoted and len(name) > 2 and name[0] == opening and name[-1] == closing_quote(opening):
            return self.fold(name[1:-1].replace(name[-1] * 2, name[-1]), quoted=True)
        return self.fold(name, quoted)

    def relation(
        self,
        database: str | None = None,
        schema: str | None = None,
        identifier: str | None = None,
        type: str | None = None,
        quoting: Policy | None = None,
    ) -> Relation:
        parts = _THREE_PARTS if self.has_databases else _TWO_PARTS
        made: Relation = self.relation_class(
            database, schema, identifier, type, quoting or self.quoting, parts, self._quote_character
        )
        return made

    def cte_relation(self, name: str) -> Relation:
        """What stands for an ephemeral model or a fixture."""
        is_plain = name.isidentifier() and (self.has_unicode_names or name.isascii())
        quoting = Policy(identifier=not is_plain)
        return Relation(None, None, CTE_PREFIX + name, "cte", quoting, quote_character=self._quote_character)

    @property
    def _quote_character(self) -> str:
        return self.relation_quote or str(self.column_class.QUOTE_CHARACTER)

    def relation_of(self, node: Node) -> Relation:
        if node.resource_type == "source":  # the project's `quoting` does not reach sources
            quoting = self.default_quoting.updated(node.details.quoting)
        else:
            quoting = self.quoting.updated(self.unaliased(node.config.quoting or {}))
        return self.relation(node.database, node.schema, node.alias, quoting=quoting)

    # SQL

    def null_safe_equals(self, left: str, right: str) -> str:
        return f"{left} is not distinct from {right}"

    def fixture_sql(self, value: object, column: Column) -> str:
        """A value from a unit test's YAML or CSV, as an expression of the column's type."""
        is_bare = isinstance(value, int | float | list | dict)
        text = "null" if value is None else str(value) if is_bare else self.literal(str(value))
        return self.expressions.cast(text, column.dtype if column.is_string() else column.exact_type)

    def exact_text(self, sql: str, column: Column) -> str:
        """A value of any type as text that is equal only for the same value, whatever its collation."""
        return self.expressions.cast(sql, self.expressions.type_string())

    def checksum(self, sql: str) -> str:
        """An aggregate that is equal for equal multisets of values. Empty where there is no cheap one."""
        return ""

    def timestamp_literal(self, text: str) -> str:
        """`2024-01-31 00:00:00+00:00`, to compare with a column of any date or time type."""
        return self.literal(text)


def backslashed_literal(text: str) -> str:
    """For the dialects in which a backslash escapes."""
    return f"'{text.translate(_ESCAPES)}'"
