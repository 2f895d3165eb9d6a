"""Binding queries against empty tables, in a DuckDB that is in memory and can reach nothing outside it.

A column of unknown type is an untyped NULL, which fits almost anywhere. An error counts as a refusal only if
no type, column or function that the real database might have would remove it.
"""

import re
from collections.abc import Iterator
from functools import cache

import duckdb

from sitegen.manifest.binding import Binding, Columns, EmptyTable, KnowsFunction
from sitegen.warehouse.duckdb.dialect import DuckDBColumn

Tables = tuple[EmptyTable, ...]

_SEALED: dict[str, str | bool | int | float | list[str]] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "threads": 1,
    "lock_configuration": True,
}
_UNTYPED = '"NULL"'
_ANY_COLUMN, _ANOTHER_COLUMN = "an unknown column", "another unknown column"
_LIKELY_TYPES = ("TIMESTAMP", "DATE", "VARCHAR", "DOUBLE", "INTEGER", "INTERVAL", "VARCHAR[]", "INTEGER[]")
_MOST_RETYPED = 50  # columns; each costs a bind for every likely type
_MOST_ARGUMENTS = 8

_AMBIGUOUS_CALL = re.compile(r'Could not choose a best candidate function for the function call "(.+?)\(')
_NOT_IN_CATALOG = re.compile(r'(Function|Type) with name "?(.+?)"? (does not exist|is not in the catalog)')
_MISSING_COLUMN = re.compile(
    r"""(?:[Cc]olumn(?: named)?) "(.+?)"(?:$| not found| does not exist| in \w+ list| (?:was )?referenced)"""
)
_MISSING_TABLE = re.compile(r'Referenced (?:table|column) "(.+?)" (?:was )?not found')
_UNGROUPED = re.compile(r"must appear in the GROUP BY")
_WHATEVER_THE_TYPES = re.compile(r"Referenced table|Ambiguous reference|cannot contain|cannot be nested")
_COUNTS_COLUMNS = re.compile(r"out of range|number of|columns? (available|specified)|No matching|empty")
_NEEDS_A_TYPE = re.compile(rf"{_UNTYPED}|UNNEST|Cannot extract field")

_quoted = DuckDBColumn.quote_name


class DuckDBBinder:
    def __init__(self, may_exist: KnowsFunction) -> None:
        self._may_exist = may_exist
        self._connection = duckdb.connect(":memory:", config=_SEALED)
        self._created: dict[str, Columns] = {}  # by quoted name, in lower case
        self._schemas: set[str] = set()
        self._type_name = cache(self._parse_type)

    def type_name(self, written: str) -> str:
        return self._type_name(written) if written else ""

    def close(self) -> None:
        self._connection.close()

    def _parse_type(self, written: str) -> str:
        try:
            return str(self._connection.sqltype(written))
        except duckdb.Error:
            return ""

    def bind(self, sql: str, tables: Tables) -> Binding:
        for table in tables:
            if table.location:
                sql = sql.replace(table.location, ".".join(map(_quoted, table.name)))
        try:
            kinds = [statement.type for statement in self._connection.extract_statements(sql)]
        except duckdb.Error as error:
            is_certain = isinstance(error, duckdb.ParserException)
            return Binding(is_checked=is_certain, refusal=_words_of(error) if is_certain else "")
        if kinds != [duckdb.StatementType.SELECT]:
            return Binding()
        stand_ins: dict[str, bool] = {}
        try:
            self._drop_all_but(tables)
            return self._settle(f"from (\n{sql}\n)", tables, stand_ins)
        except duckdb.Error:  # a table or a stand-in could not be made
            return Binding()
        finally:
            for name in stand_ins:
                self._connection.execute(f"drop macro temp.main.{_quoted(name)}")

    def _settle(self, query: str, tables: Tables, stand_ins: dict[str, bool]) -> Binding:
        """Supply what each error lacks, until there is none or nothing helps.

        `stand_ins` gains the functions that were replaced, each with whether DuckDB lacks it altogether.
        """
        while isinstance(outcome := self._attempt(query, tables), duckdb.Error):
            words = _words_of(outcome)
            if (call := self._call_to_replace(words)) and call not in stand_ins:
                self._replace_function(call)
                stand_ins[call] = not _AMBIGUOUS_CALL.search(words)
            elif wider := self._with_missing_column(query, tables, words):
                tables = wider
            elif self._is_certain(outcome, query, tables, stand_ins):
                return Binding(is_checked=True, refusal=words)
            else:
                return Binding(doubt=words if isinstance(outcome, duckdb.BinderException) else "")
        columns = tuple(column for column in outcome if not column[0].startswith(_ANY_COLUMN))
        return Binding(columns, is_checked=True, unchecked_calls=frozenset(stand_ins))

    def _attempt(self, query: str, tables: Tables) -> Columns | duckdb.Error:
        for table in _filled(tables):
            self._create(table)
        try:
            relation = self._connection.sql(query)  # it is bound, and never run
        except duckdb.Error as error:
            return error
        types = ("" if _UNTYPED in str(each) else str(each) for each in relation.types)
        return tuple(zip(relation.columns, types, strict=True))

    def _drop_all_but(self, tables: Tables) -> None:
        """An answer is cached by its tables, so it may not rest on one that an earlier query left."""
        for key in self._created.keys() - set(map(_key_of, tables)):
            self._connection.execute(f"drop table {key}")
            del self._created[key]

    def _create(self, table: EmptyTable) -> None:
        key = _key_of(table)
        if self._created.get(key) == table.columns:
            return
        database, schema, name = _quoted_parts(table)
        if f"{database}.{schema}" not in self._schemas:
            self._connection.execute(f"attach if not exists ':memory:' as {database}")
            self._connection.execute(f"create schema if not exists {database}.{schema}")
            self._schemas.add(f"{database}.{schema}")
        columns = [f"{_quoted(column)} {self.type_name(kind) or _UNTYPED}" for column, kind in table.columns]
        listed = ", ".join(columns)
        self._connection.execute(f"create or replace table {database}.{schema}.{name} ({listed})")
        self._created[key] = table.columns

    def _call_to_replace(self, words: str) -> str | None:
        """A function that cannot choose an overload for NULL, or that the real database may have."""
        if ambiguous := _AMBIGUOUS_CALL.search(words):
            return ambiguous[1].strip('"') if _UNTYPED in words else None
        missing = _NOT_IN_CATALOG.search(words)
        return missing[2] if missing and "Scalar Function" in words and self._may_have(missing) else None

    def _may_have(self, missing: re.Match[str]) -> bool:
        return missing[3] != "does not exist" or self._may_exist(missing[2])  # the former names an extension

    def _replace_function(self, name: str) -> None:
        """Its arguments are still bound, and its result is untyped."""
        overloads = []
        for count in range(_MOST_ARGUMENTS + 1):
            parameters = [f"sitegen_argument_{number}" for number in range(count)]
            uses = " and ".join([*(f"{each} is null" for each in parameters), "true"])
            overloads.append(f"({', '.join(parameters)}) as case when {uses} then null end")
        self._connection.execute(f"create temp macro {_quoted(name)} {', '.join(overloads)}")

    def _with_missing_column(self, query: str, tables: Tables, words: str) -> Tables | None:
        """Give the column to the first table of unknown columns that the query could mean."""
        if missing := _MISSING_COLUMN.search(words):
            for wider in _widened(tables, missing[1]):
                outcome = self._attempt(query, wider)
                if not isinstance(outcome, duckdb.Error) or _words_of(outcome) != words:
                    return wider
            # One statement can name the same column of several such tables.
            return next(_widened(tables, missing[1]), None)
        return None

    def _is_certain(
        self, error: duckdb.Error, query: str, tables: Tables, stand_ins: dict[str, bool]
    ) -> bool:
        words, is_open = _words_of(error), not all(table.is_complete for table in tables)
        if missing := _NOT_IN_CATALOG.search(words):
            return "because schema" not in words and not self._may_have(missing)
        if not isinstance(error, duckdb.BinderException) or "Macro " in words:
            return False  # it reads a file or a table outside the project, or does not fit a stand-in
        if (table := _MISSING_TABLE.search(words)) and re.search(
            rf'{re.escape(table[1])}"?\.[\w".]+\(', query
        ):
            return False  # it is the schema of a function that only the real database has
        if _UNGROUPED.search(words):
            return _ANY_COLUMN not in words and not any(
                stand_ins.values()
            )  # an extension's function may be an aggregate
        if _MISSING_COLUMN.search(words):
            return True
        if is_open and (_COUNTS_COLUMNS.search(words) or "mbiguous" in words or "atural" in words):
            # The words for a position say how many columns there are, which one more may change.
            outcomes = (self._attempt(query, wider) for wider in _widened(_filled(tables), _ANOTHER_COLUMN))
            return "out of range" in words and all(str(each) == str(error) for each in outcomes)
        if _WHATEVER_THE_TYPES.search(words) or _COUNTS_COLUMNS.search(words):
            return True
        return not _NEEDS_A_TYPE.search(words) and not self._may_fit_other_types(query, tables)

    def _may_fit_other_types(self, query: str, tables: Tables) -> bool:
        """DuckDB takes `null + 1` for an integer, so `year(due + 1)` fails unless `due` is given its type."""
        text = query.lower()
        untyped = [
            (index, name)
            for index, table in enumerate(tables)
            for name, kind in table.columns
            if not kind and name.lower() in text
        ]
        return len(untyped) > _MOST_RETYPED or any(
            not isinstance(self._attempt(query, _with_column(tables, index, name, kind)), duckdb.Error)
            for index, name in untyped
            for kind in _LIKELY_TYPES
        )


def _quoted_parts(table: EmptyTable) -> list[str]:
    return list(map(_quoted, (table.name[0] or "memory", *table.name[1:])))


def _key_of(table: EmptyTable) -> str:
    """DuckDB ignores the case of ASCII letters only."""
    return ".".join(_quoted_parts(table)).encode().lower().decode()


def _filled(tables: Tables) -> Tables:
    """A table needs a column, even if none is known."""
    return tuple(table._replace(columns=table.columns or ((_ANY_COLUMN, ""),)) for table in tables)


def _widened(tables: Tables, column: str) -> Iterator[Tables]:
    for index, table in enumerate(tables):
        if not table.is_complete and all(name.lower() != column.lower() for name, _ in table.columns):
            yield _with_column(tables, index, column, "")


def _with_column(tables: Tables, index: int, name: str, kind: str) -> Tables:
    table = tables[index]._replace(columns=tuple((dict(tables[index].columns) | {name: kind}).items()))
    return (*tables[:index], table, *tables[index + 1 :])


def _words_of(error: duckdb.Error) -> str:
    """The first line without its heading or advice. Later lines list other names, and quote the SQL."""
    line = str(error).partition("\n")[0].partition("Error: ")[2]
    return re.sub(r"\. (You might need|In order to) .*", "", line).rstrip(".! ")
