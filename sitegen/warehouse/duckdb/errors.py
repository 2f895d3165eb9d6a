"""DuckDB's errors as ours."""

import re
from pathlib import Path

from sitegen.warehouse.connection import DatabaseError

_POSITION = re.compile(r"\n+LINE (\d+): .*", re.S)
_LOCKED = ("Conflicting lock", "used by another process")
_OPEN_HERE = ("different configuration than existing connections", "Unique file handle conflict")


def as_database_error(error: Exception, sql: str) -> DatabaseError:
    position = _POSITION.search(str(error))
    return DatabaseError(_POSITION.sub("", str(error)).strip(), sql, int(position[1]) if position else None)


def cannot_open(error: Exception, path: str) -> DatabaseError:
    return in_use_error(error, path) or DatabaseError(
        f"DuckDB cannot be opened: {_POSITION.sub('', str(error))}"
    )


def in_use_error(error: Exception, path: str) -> DatabaseError | None:
    text, name = str(error), Path(path).name
    if any(words in text for words in _OPEN_HERE):
        return DatabaseError(f"{name} is already open in this program. Close that connection and try again.")
    if not any(words in text for words in _LOCKED):
        return None
    holder = re.search(r"PID \d+", text)
    who = f"another program ({holder[0]})" if holder else "another program"
    return DatabaseError(f"{name} is in use by {who}. Close it there and try again.")
