"""Comparing the paths and globs that DuckDB is given."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from sitegen.sqltext import Token
from sitegen.warehouse.duckdb.profile import is_remote


def canonical(path: str, folder: Path | None = None) -> str:
    """One spelling for each place: absolute, with links resolved. A relative path starts at `folder`."""
    if is_remote(path):
        return path.rstrip("/")
    return Path(os.path.realpath(os.path.join(folder or "", os.path.expanduser(path)))).as_posix()  # noqa: PTH111, PTH118


def unquoted(token: Token) -> str | None:
    """The text of a plain 'string' or "name", either of which DuckDB takes as a path."""
    mark = token.text[0]
    is_plain = mark in "'\"" and token.kind in ("string", "quoted_name")
    return token.text[1:-1].replace(mark * 2, mark) if is_plain else None


def is_glob(path: str) -> bool:
    return any(mark in path for mark in "*?[")


def reaches(pattern: str, place: str, is_folder: bool) -> bool:
    """Whether `pattern` covers the file `place`, or a file under that folder. Both are canonical."""
    return _matches(pattern.split("/"), place.split("/"), is_folder)


def _matches(pattern: list[str], place: list[str], is_folder: bool) -> bool:
    if not place:
        return is_folder or all(part == "**" for part in pattern)
    if not pattern:
        return False
    if pattern[0] == "**":
        return _matches(pattern[1:], place, is_folder) or _matches(pattern, place[1:], is_folder)
    is_same = pattern[0] == place[0] or fnmatchcase(place[0], pattern[0])
    return is_same and _matches(pattern[1:], place[1:], is_folder)
