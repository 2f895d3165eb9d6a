"""Keeping SQL inside a trial.

Every database that a trial has open for writing is a copy, so a statement that acts only on databases runs as
it is, whatever it does. A statement that names a file gets the file's stand-in. Any other kind is refused.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sitegen.sqltext import Statement, Token, split_statements
from sitegen.warehouse.connection import REFUSED_IN_A_TRIAL, DatabaseError
from sitegen.warehouse.duckdb.parser import parses
from sitegen.warehouse.duckdb.paths import unquoted
from sitegen.warehouse.duckdb.profile import is_in_memory, is_remote, literal
from sitegen.warehouse.duckdb.side_effects import WRITTEN_SETTINGS, outside_call
from sitegen.warehouse.duckdb.trial.folder import DuckDBTrial
from sitegen.warehouse.duckdb.trial.readers import Edit, edited, read_edits

Tokens = Sequence[Token]

_INSIDE_DATABASES = frozenset(
    """( abort alter analyse analyze begin call checkpoint comment commit create deallocate delete desc
    describe detach drop end execute force from insert install load merge pivot pivot_longer pivot_wider reset
    rollback select show start summarize table truncate unpivot update use vacuum values with""".split()  # noqa: SIM905
)
# Past white space, opening parentheses and comments that do not nest: a word, or the end.
_FIRST_WORD = re.compile(r"(?:[\s(]++|--[^\n\r]*+|/\*(?:(?!/\*|\*/).)*+\*/)*+(\w+|\Z)", re.S)
_HINT = "`sitegen docs generate --build` runs it, on the real database and files."


def confine(sql: str, trial: DuckDBTrial) -> str:
    """The SQL to run in place of `sql`. Raises a DatabaseError where there is none."""
    if name := outside_call(sql):
        raise _refusal(f"`{name}` can change things outside the database")
    if not trial.has_redirected_files and _names_no_file_to_write(sql):
        return sql
    edits: dict[Token, str] = {}
    for statement in split_statements(sql, "duckdb"):
        writes = dict(_writes(statement, trial))
        edits |= dict(read_edits(statement.tokens, trial)) | writes
    return edited(sql, edits)


def _names_no_file_to_write(sql: str) -> bool:
    """Saves scanning most SQL. Any semicolon counts as ending a statement, so it errs only towards False."""
    lowered = sql.lower()
    if "copy" in lowered or "secret" in lowered:
        return False
    starts = (0, *(semicolon.end() for semicolon in re.finditer(";", lowered)))
    words = (_FIRST_WORD.match(lowered, start) for start in starts)
    return all(word and (not word[1] or word[1] in _INSIDE_DATABASES) for word in words)


def _writes(statement: Statement, trial: DuckDBTrial) -> Iterator[Edit]:
    tokens = _without_wrappers(statement.tokens)
    words = [token.keyword or token.text for token in tokens]
    match words:
        case ["attach", *_]:
            yield from _attach(tokens, words, trial)
        case ["export", "database", *_]:
            yield _written_path(
                tokens, words.index("to") + 1 if words[3:4] == ["to"] else 2, trial.for_writing
            )
        case ["import", "database", *_]:
            yield _written_path(tokens, 2, lambda folder: _checked_export(folder, trial))
        case ["set" | "pragma", *_]:
            yield from _setting(tokens, trial)
        case ["create" | "drop", *_] if "secret" in words[1:5]:
            yield from _secret(tokens, words)
        case [first, *_] if first != "copy" and first not in _INSIDE_DATABASES:
            _refuse_unknown(statement, tokens)
    for index, word in enumerate(words):  # a COPY can also be the body of a CTE
        if word == "copy" and (index == 0 or words[index - 1] == "("):
            yield from _copy(tokens, words, index, trial)


def _without_wrappers(tokens: Tokens) -> Tokens:
    """The statement inside EXPLAIN ANALYZE or PREPARE, which run it."""
    words = [token.keyword or token.text for token in tokens]
    match words:
        case ["explain", "analyze" | "analyse" | "verbose", *_]:
            return _without_wrappers([tokens[0], *tokens[2:]])
        case ["explain", "(", "analyze" | "analyse" | "format" | "verbose", *_] if ")" in words:
            return _without_wrappers(tokens[words.index(")") + 1 :])
        case ["explain", *_]:
            return _without_wrappers(tokens[1:])
        case ["prepare", *_] if "as" in words:
            return _without_wrappers(tokens[words.index("as") + 1 :])
    return tokens


def _refuse_unknown(statement: Statement, tokens: Tokens) -> None:
    """What does not parse is let through, as DuckDB then runs none of the script and explains the mistake."""
    if parses(statement.text):
        raise _refusal(f"it cannot tell what a {tokens[0].text.upper()} statement would change")


def _copy(tokens: Tokens, words: list[str], start: int, trial: DuckDBTrial) -> Iterator[Edit]:
    """COPY ... FROM and COPY FROM DATABASE write only to a database."""
    depth = 0
    for index in range(start + 1, len(words)):
        depth += (words[index] == "(") - (words[index] == ")")
        if depth < 0 or (depth == 0 and words[index] == "from" and words[index - 1] != "."):
            return
        if depth == 0 and words[index] == "to" and words[index - 1] not in (".", "similar"):
            if any(".." in token.text for token in tokens[index + 2 :] if token.kind == "string"):
                raise _refusal("an option of this COPY could lead out of its folder")
            yield _written_path(tokens, index + 1, trial.for_writing, trial.is_redirected)
            return


def _attach(tokens: Tokens, words: list[str], trial: DuckDBTrial) -> Iterator[Edit]:
    keywords = ("or", "replace", "if", "not", "exists", "database")
    index = next((index for index, word in enumerate(words) if index and word not in keywords), 0)
    options = [word.lower().strip("'\"") for word in words[index + 1 :]]
    values = dict(zip(options, [*options[1:], ""], strict=False))
    if is_in_memory(_path_at(tokens, index)):
        return
    if values.get("type", "duckdb") not in ("duckdb", "sqlite"):
        raise _beyond_this_machine()
    is_read_only = any(values.get(name) in (",", ")", "true") for name in ("read_only", "readonly"))
    if not (is_read_only and "://" in _path_at(tokens, index)):
        yield _written_path(tokens, index, trial.database if is_read_only else trial.for_attaching)


def _setting(tokens: Tokens, trial: DuckDBTrial) -> Iterator[Edit]:
    for index, token in enumerate(tokens[1:3], 1):
        name = token.text.lower().strip('"')
        if name == "import_database":
            yield _written_path(tokens, index + 2, lambda folder: _checked_export(folder, trial))
        elif name in WRITTEN_SETTINGS and tokens[1].keyword != "variable":
            is_unset = index + 2 < len(tokens) and tokens[index + 2].text.lower() in ("''", "null", "default")
            if not is_unset:
                yield _written_path(tokens, index + 2, lambda _: str(trial.scratch / token.text.strip('"')))  # noqa: B023


def _secret(tokens: Tokens, words: list[str]) -> Iterator[Edit]:
    """A stored secret lives in the user's home folder. A temporary one serves the trial as well."""
    before = words[1 : words.index("secret")]
    if not {"or", "replace", "persistent", "temporary", "temp"}.issuperset(before):
        return  # a table or a view of that name
    heading = words[: words.index("(")] if "(" in words else words
    if "in" in heading or (words[0] == "drop" and "temporary" not in before):
        raise _refusal("this statement could change a stored secret")
    if "persistent" in before:
        yield tokens[words.index("persistent")], "temporary"


def _checked_export(folder: str, trial: DuckDBTrial) -> str:
    """IMPORT DATABASE runs the two scripts in its folder, which cannot be edited on the way."""
    folder = trial.for_reading(folder)
    for script in (Path(folder, name).expanduser() for name in ("schema.sql", "load.sql")):
        statements = (
            split_statements(script.read_text("utf-8", "replace"), "duckdb") if script.exists() else []
        )
        for each in statements:
            is_loading = each.tokens[0].keyword in ("create", "copy") and not outside_call(each.text)
            if not is_loading or any(_writes(each, trial)):
                raise _refusal(f"{script.name} does more than load a database")
    return folder


def _written_path(
    tokens: Tokens,
    index: int,
    stand_in: Callable[[str], str],
    allows_remote: Callable[[str], bool] = lambda _: False,
) -> Edit:
    path = _path_at(tokens, index)
    if is_remote(path) and not allows_remote(path):
        raise _beyond_this_machine()
    return tokens[index], literal(stand_in(path))


def _path_at(tokens: Tokens, index: int) -> str:
    """The path must be one plain literal, and not the start of an expression."""
    path = unquoted(tokens[index]) if index < len(tokens) else None
    after = tokens[index + 1] if index + 1 < len(tokens) else None
    if path is None or (after and after.kind != "word" and after.text not in ("(", ")")):
        raise _refusal(
            "it cannot tell which file this statement would write, as the path is not a plain 'text'"
        )
    return path


def _beyond_this_machine() -> DatabaseError:
    return _refusal("this statement could write beyond this machine")


def _refusal(reason: str) -> DatabaseError:
    return DatabaseError(f"{REFUSED_IN_A_TRIAL}: {reason}.", hint=_HINT)
