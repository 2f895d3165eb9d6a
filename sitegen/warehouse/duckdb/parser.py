"""Asking DuckDB's own parser about SQL, without running it."""

import re
from functools import cache

import duckdb

from sitegen.sqltext import code_tokens
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.duckdb.errors import as_database_error
from sitegen.warehouse.duckdb.side_effects import outside_call

_CHECKPOINT = re.compile(r'checkpoint"?\s*\(')


def is_only_queries(sql: str) -> bool:
    """Raises a DatabaseError for SQL that does not parse."""
    are_selects = all(statement.type == duckdb.StatementType.SELECT for statement in _statements(sql))
    lowered = sql.lower()
    acts = outside_call(sql) or _CHECKPOINT.search(lowered) or ("copy" in lowered and _copies_in_cte(sql))
    return are_selects and not acts


def _copies_in_cte(sql: str) -> bool:
    """DuckDB calls `with saved as (copy ... to 'file') select ...` a SELECT."""
    words = " ".join(token.keyword or token.text[0] for token in code_tokens(sql, "duckdb"))
    return "as ( copy " in words or "materialized ( copy " in words


def parses(sql: str) -> bool:
    try:
        _statements(sql)
    except DatabaseError:
        return False
    return True


def _statements(sql: str) -> list[duckdb.Statement]:
    try:
        with _parser().cursor() as cursor:
            return cursor.extract_statements(sql)
    except duckdb.Error as error:
        raise as_database_error(error, sql) from None


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    """Not the module's default connection, whose threads a trial could not confine."""
    return duckdb.connect(config={"threads": 1})
