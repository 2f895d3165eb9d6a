"""Resolving a name in FROM to a node of the project, the node itself, or an outside table."""

from collections import defaultdict

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from sitegen.lineage.dialects import DialectRules
from sitegen.lineage.edges import OUTSIDE, ColumnRef
from sitegen.lineage.request import Input, Name
from sitegen.lineage.resolution.values import Derivation, Field, Rowset, UnknownColumns, Value, rest_field
from sitegen.phrases import phrase

SELF = "this"  # stands for the node's own relation, which is never its parent


class ColumnNames:
    """The names of the inputs' columns, in lower case. Few statements ask, so no set is built."""

    def __init__(self, inputs: list[Input]) -> None:
        self._inputs = inputs

    def __contains__(self, wanted: object) -> bool:
        return any(name.lower() == wanted for table in self._inputs for name, _ in table.columns)


class Tables:
    def __init__(self, inputs: list[Input], rules: DialectRules) -> None:
        self._rules = rules
        self.column_names = ColumnNames(inputs)
        self._with_used_columns = {table.node for table in inputs if table.has_used_columns}
        self._external = [table for table in inputs if table.location]
        self._by_name: dict[str, list[tuple[Name, Input]]] = defaultdict(list)
        for table in inputs:
            for name in table.names:
                self._by_name[name[2].lower()].append((name, table))
        self._relations: dict[str, Rowset] = {}

    def named(self, parts: list[str]) -> Rowset | None:
        """Find the input with this name.

        An exact spelling wins over a case-insensitive match, then a declared parent.
        """
        candidates = self._by_name.get(parts[-1].lower(), [])
        for fold in (str, str.lower):
            for name, table in candidates:
                if self._matches([fold(part) for part in parts], [fold(part) for part in name]):
                    return self._relation(table)
        return None

    def _matches(self, parts: list[str], name: list[str]) -> bool:
        if self._rules.is_duckdb and parts == [name[0], name[2]] and name[1] == "main":
            return True
        pairs = zip(reversed(parts), reversed(name), strict=False)
        return all(written == known or not known or not written for written, known in pairs)

    def located(self, source: exp.Expr) -> Rowset | None:
        """Find the external source that this file name or reader call refers to."""
        for table in self._external:
            try:
                if parse_one(table.location or "", into=exp.Table, read=self._rules.dialect).this == source:
                    return self._relation(table)
            except SqlglotError:
                continue
        return None

    def lists_used_columns(self, guess: Value) -> bool:
        """Whether the guess is of a table whose list has every column that the project documents or names."""
        return all(ref.node in self._with_used_columns for ref in guess.inputs)

    def outside(self, name: str) -> Rowset:
        return self._relation(Input(OUTSIDE + name, [], [], complete=False))

    def _relation(self, table: Input) -> Rowset:
        if table.node not in self._relations:
            key = self._rules.key
            fields = [Field(name, key(name), self._column(table, name, kind)) for name, kind in table.columns]
            if not table.complete:
                fields.insert(0, rest_field(self._unknown_columns(table)))  # first: no position is known
            digest = table.former_node or table.node
            self._relations[table.node] = Rowset(fields, digest, frozenset([table.node]))
        return self._relations[table.node]

    def _unknown_columns(self, table: Input) -> UnknownColumns:
        spellings: dict[str, str] = {}

        def column(name: str) -> Value:
            return self._column(table, spellings.setdefault(self._rules.key(name), name), "")

        shown = table.node.split(".", 1 if table.node.startswith(OUTSIDE) else 2)[-1]
        return UnknownColumns(
            column,
            phrase("own_columns_unknown") if shown == SELF else phrase("columns_unknown", name=shown),
            likely=table.documented,
        )

    def _column(self, table: Input, name: str, kind: str) -> Value:
        lower, formula = name.lower(), self._rules.spell(name)
        digest = f"{table.former_node or table.node}.{table.former_columns.get(lower, lower)}"
        if table.node == SELF:
            return Value(frozenset(), Derivation.TRANSFORM, digest, f"this.{formula}", type=kind or None)
        return Value(
            frozenset([ColumnRef(table.node, name)]), Derivation.COPY, digest, formula, type=kind or None
        )
