"""Pointing whatever reads a file at its stand-in: SQL, stored views and Python models."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import duckdb

from sitegen.sqltext import Token, code_tokens
from sitegen.warehouse.duckdb.paths import unquoted
from sitegen.warehouse.duckdb.profile import literal
from sitegen.warehouse.duckdb.trial.folder import DuckDBTrial
from sitegen.warehouse.relation import quote

Edit = tuple[Token, str]  # a token, and the text to put in its place

_READS_FILES = re.compile(r"read_\w+|\w+_scan|parquet_\w+|sniff_csv|st_read\w*|glob")
_FILE_NAME = re.compile(r"[^./]\.\w+$|[*?]")
_TAKE_FROM = ("extract", "substring", "trim", "overlay")
_CLAUSES = ("select", "from", "where", "group", "order", "values", "set", "returning")
_MAY_READ_FILES = r"""(read_\w+|_scan|parquet_\w+|glob)\(|["'][^"']+\.\w+["']"""


def edited(sql: str, edits: dict[Token, str]) -> str:
    for token in sorted(edits, key=lambda token: token.start, reverse=True):
        sql = sql[: token.start] + edits[token] + sql[token.end :]
    return sql


def read_edits(tokens: Sequence[Token], trial: DuckDBTrial) -> Iterator[Edit]:
    """The files named after FROM or JOIN, and in the first argument of a function that reads files."""
    if not trial.has_redirected_files:
        return
    # For each open bracket, what is being read there: a clause, a "path", a list of "paths", or a "call".
    inside, previous = [""], ""
    for token in tokens:
        word, path = token.keyword or token.text, unquoted(token) or ""
        is_table = inside[-1] == "from" and previous in ("from", "join", ",") and _FILE_NAME.search(path)
        if is_table or (path and inside[-1] in ("path", "paths") and previous in ("(", "[", ",")):
            if (stand_in := trial.for_reading(path)) != path:
                yield token, literal(stand_in)
        elif word == "(":
            inside.append(
                "path" if _READS_FILES.fullmatch(previous) else "call" if previous in _TAKE_FROM else ""
            )
        elif word == "[":
            inside.append("paths" if inside[-1] == "path" else "")
        elif word in (")", "]") and len(inside) > 1:
            inside.pop()
        elif word == "," and inside[-1] == "path":
            inside[-1] = ""
        elif word in _CLAUSES and inside[-1] != "call":
            if previous != "distinct":
                inside[-1] = word
            else:
                word = "distinct from"
        previous = word


def redirect_views(database: duckdb.DuckDBPyConnection, trial: DuckDBTrial) -> None:
    """Views that were copied with the database still name the originals."""
    with database.cursor() as cursor:
        views = cursor.execute(
            "select database_name, schema_name, sql from duckdb_views()"
            " where not internal and regexp_matches(sql, ?, 'i') and not contains(sql, ?)",
            [_MAY_READ_FILES, trial.folder.as_posix()],
        ).fetchall()
        for catalog, schema, sql in views:
            if (redirected := _with_stand_ins(sql, trial)) != sql:
                # It fails for a view that another thread is replacing, which is then redirected anyway.
                with suppress(duckdb.Error):
                    cursor.execute(f"use {quote(catalog)}.{quote(schema)}")
                    cursor.execute(redirected.replace("CREATE", "CREATE OR REPLACE", 1))


def redirect_python(code: ast.AST, trial: DuckDBTrial) -> None:
    """Changes each string in a Python model that is a redirected file's path, or SQL that reads one."""
    for node in ast.walk(code) if trial.has_redirected_files else ():
        if isinstance(node, ast.Constant) and isinstance(text := node.value, str) and "\0" not in text:
            is_path = _FILE_NAME.search(text) and "\n" not in text and "'" not in text and "." in text
            node.value = trial.for_reading(text) if is_path else _with_stand_ins(text, trial)


def _with_stand_ins(sql: str, trial: DuckDBTrial) -> str:
    return edited(sql, dict(read_edits(list(code_tokens(sql, "duckdb")), trial)))
