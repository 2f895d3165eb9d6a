"""The names visible at one point in a query, and a record of how the query uses them."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import reduce
from typing import Protocol

from sqlglot import exp

from sitegen.lineage.dialects import DialectRules
from sitegen.lineage.edges import ColumnRef, Role
from sitegen.lineage.resolution.formulas import FormulaWriter
from sitegen.lineage.resolution.tables import Tables
from sitegen.lineage.resolution.values import Condition, Derivation, Field, Rowset, Value, digest_of
from sitegen.phrases import phrase


@dataclass(eq=False, slots=True)
class Effects:
    """The clauses and doubts of one CTE or of the main query. An unused CTE's are ignored."""

    clauses: list[tuple[Role, str, Sequence[Value]]] = field(default_factory=list)  # with their digests
    reshapes: set[ColumnRef] = field(default_factory=set)
    doubts: list[str] = field(default_factory=list)
    misfits: list[str] = field(default_factory=list)
    uses: list["Effects"] = field(default_factory=list)

    def with_all_used(self) -> list["Effects"]:
        reached, seen = [self], {self}
        for effects in reached:
            for used in effects.uses:
                if used not in seen:
                    seen.add(used)
                    reached.append(used)
        return reached


@dataclass(slots=True)
class TraceContext:
    """State shared by all the scopes of one statement."""

    rules: DialectRules
    tables: Tables
    formulas: FormulaWriter
    resolve_query: Callable[[exp.Expr, "NameScope"], Rowset]  # passed in to avoid an import cycle
    evaluate: Callable[[exp.Expr, "NameScope"], Value]  # likewise
    text: str  # the SQL in lower case
    may_match_columns: bool  # False saves looking for COLUMNS() in every expression
    functions: Mapping[str, Value]  # what the body of each of the project's functions adds to a call
    has_old_fingerprints: bool = False  # see `Request`
    reads: set[ColumnRef] = field(default_factory=set)
    inferred_reads: set[ColumnRef] = field(default_factory=set)
    resolved: set[int] = field(default_factory=set)  # the ids of the nodes that are accounted for
    tables_read: set[str] = field(default_factory=set)
    star_line: int = 0  # of the last `*`: the line of a column that is never named


class NamedQuery(Protocol):
    def read(self, table: exp.Table, reader: "NameScope") -> Rowset | None:
        """Its result, or None if its name means something else at this place."""


@dataclass(eq=False, slots=True)
class Source:
    """An item of FROM under the name that qualifies its columns."""

    key: str
    relation: Rowset
    qualifiers: Sequence[str] | None = None  # for a table with no alias, its database and schema if written
    row: Value | None = None  # the value of its bare name, if not a struct of its columns


class NameScope:
    """One SELECT, WITH or lambda. Names that it does not define are looked up in `outer`."""

    __slots__ = (
        "aliases",
        "being_defined",
        "columns",
        "conditions",
        "context",
        "ctes",
        "defined",
        "definitions",
        "digests",
        "effects",
        "hides_column",
        "is_closed",
        "matched",
        "merged",
        "outer",
        "output_keys",
        "positions_read",
        "sources",
        "subqueries",
        "windows",
    )

    def __init__(self, context: TraceContext, effects: Effects, outer: "NameScope | None" = None) -> None:
        self.context = context
        self.effects = effects
        self.outer = outer
        self.is_closed = False  # True if its query should not name a column of `outer`
        self.ctes: dict[str, NamedQuery] = {}
        self.sources: list[Source] = []
        self.merged: dict[str, Field] = {}  # the keys of USING joins, or a lambda's parameters
        self.columns: list[tuple[Source | None, Field]] = []  # what `*` gives
        self.aliases: dict[str, Value] = {}
        # Aliases that may be used before their place in the SQL, and the values of those that have been.
        self.definitions: dict[str, exp.Expr] = {}
        self.defined: dict[str, Value] = {}
        self.being_defined: list[str] = []
        # Whether, in the clause being read, an alias wins over the column that has its name.
        self.hides_column: Callable[[exp.Expr, Value], bool] | None = None
        self.output_keys: Container[str] = ()  # from GROUP BY on, when a bare name may mean an output
        self.positions_read = 0  # the highest position that GROUP BY or ORDER BY has used
        self.windows: dict[str, exp.Window] = {}
        self.matched: Value | None = None  # the column that COLUMNS() is being expanded to
        self.subqueries: dict[int, Value] = {}  # by the id of their node, so that each is resolved once
        self.digests: list[str] = []  # of everything that decides which rows exist
        self.conditions: frozenset[Condition] = frozenset()  # that its rows have passed so far

    def inner(self, effects: Effects | None = None) -> "NameScope":
        return NameScope(self.context, effects or self.effects, self)

    def outwards(self) -> Iterator["NameScope"]:
        scope: NameScope | None = self
        while scope:
            yield scope
            scope = scope.outer

    def name_of(self, identifier: exp.Expr) -> str:
        """Return the identifier as the warehouse stores it."""
        rules, name = self.context.rules, identifier.name
        return rules.stored(name, bool(identifier.args.get("quoted"))) if rules.folds_to else name

    def key_of(self, identifier: exp.Expr) -> str:
        rules = self.context.rules
        return self.name_of(identifier) if rules.folds_to else identifier.name.lower()

    def bare_names(self, node: exp.Expr) -> set[str]:
        """Return the keys of the unqualified names anywhere in it."""
        return {self.key_of(name.this) for name in node.find_all(exp.Column) if not name.table}

    def field(self, name: str, value: Value, is_named: bool = True) -> Field:
        return Field(name, self.context.rules.key(name), value, is_named)

    def as_data(self, field: Field) -> str:
        """For the digest of a name that can become a value, as under `to_json`, where its case counts."""
        return field.key if self.context.has_old_fingerprints else field.name

    def add(self, source: Source) -> None:
        self.sources.append(source)
        self.columns += [(source, column) for column in source.relation.fields]

    def account_for(self, *nodes: exp.Expr | None) -> None:
        """Record that these names are resolved. See `accounting`."""
        self.context.resolved.update(map(id, nodes))

    def account_within(self, *nodes: exp.Expr) -> None:
        """Record that every name inside these nodes is resolved, or is known to be no column."""
        for node in nodes:
            self.context.resolved.update(map(id, node.dfs()))

    def definition(self, key: str) -> Value | None:
        """Return the value of one of `definitions`. Inside itself, the name is not the alias."""
        if key in self.being_defined:
            if key != self.being_defined[-1] and self.context.rules.is_clickhouse:
                self.doubt(phrase("circular_aliases"))
            return None
        if key in self.definitions and key not in self.defined:
            self.account_for(self.definitions[key].parent)
            with self.defining(key):
                self.defined[key] = self.context.evaluate(self.definitions[key], self)
        return self.defined.get(key)

    @contextmanager
    def defining(self, key: str) -> Iterator[None]:
        self.being_defined.append(key)
        yield
        self.being_defined.pop()

    def read(self, value: Value) -> Value:
        self.context.reads.update(value.inputs)
        return value

    def infer(self, guess: Value) -> None:
        """Record that a name can only be this one of a table's unknown columns."""
        if guess.derivation is Derivation.COPY and len(guess.inputs) == 1:
            self.context.inferred_reads.update(guess.inputs)

    def read_all(self, fields: Iterable[Field]) -> list[Value]:
        """Record a read of each column, even if the SQL does not name it, and return their values."""
        values = []
        for column in fields:
            if column.rest and column.rest.known is None:
                self.doubt(column.rest.why)
            values.append(self.read(column.value))
        return values

    def shape_rows(self, role: Role, clause: str, values: Sequence[Value]) -> None:
        digest = digest_of([clause, *[value.digest for value in values]])
        self.effects.clauses.append((role, digest, values))
        self.digests.append(digest)

    def reshape_rows(self, how: str, values: Sequence[Value]) -> None:
        """Record that these values merge, multiply or drop rows outside any filter, join, group or sort."""
        self.effects.reshapes.update(*[value.inputs for value in values])
        self.digests.append(digest_of([how, *sorted(value.digest for value in values)]))

    def doubt(self, reason: str) -> None:
        self.effects.doubts.append(reason)

    def refuse(self, reason: str) -> None:
        """Record that the SQL does not match its inputs' columns, so a warehouse would reject it."""
        self.doubt(reason)
        self.effects.misfits.append(reason)

    def result(self, fields: list[Field], tables: frozenset[str], order: Sequence[Value] = ()) -> Rowset:
        return Rowset(fields, self.rows, tables, order, self.conditions)

    @property
    def rows(self) -> str:
        """A digest of what decides the rows. It is the same wherever a chain of steps is cut into queries."""
        if not self.digests or (self.context.has_old_fingerprints and len(self.digests) > 1):
            return digest_of(self.digests)
        return reduce(lambda before, step: digest_of([before, step]), self.digests)

    @property
    def fields(self) -> list[Field]:
        """What `*` gives, without the tables."""
        return [column for _, column in self.columns]

    @property
    def sees_unknown_columns(self) -> bool:
        return any(source.relation.rests for level in self.outwards() for source in level.sources)

    @property
    def is_lambda(self) -> bool:
        return bool(self.merged) and not self.sources

    @property
    def tables(self) -> frozenset[str]:
        return frozenset().union(*[source.relation.tables for source in self.sources])
