"""The log of every statement sent to the warehouse."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from sitegen.secrecy import MASK, mask_secrets
from sitegen.sqltext import code_tokens
from sitegen.warehouse.session import SqlLog

MAX_BYTES = 20 * 2**20
_SECRET = re.compile(r"\bsecret\b", re.IGNORECASE)
_LONGEST_HEAD = 12  # tokens, enough for `if not exists a.b.c in storage (`


@contextmanager
def sql_log(folder: Path, secrets: list[str]) -> Iterator[SqlLog]:
    """Append to `sql.log`. One that has grown past MAX_BYTES first becomes `sql.previous.log`."""
    path = folder / "sql.log"
    folder.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > MAX_BYTES:
        path.replace(folder / "sql.previous.log")
    with path.open("ab", buffering=0) as file:

        def write(label: str, sql: str) -> None:
            sql = _without_secret_definition(sql)
            entry = f"-- {time.strftime('%Y-%m-%d %H:%M:%S')} {label}\n{sql.strip().rstrip(';')}\n;\n\n"
            file.write(mask_secrets(entry, secrets).encode(errors="replace"))

        yield write


def _without_secret_definition(sql: str) -> str:
    """Mask all that follows `secret name (` or `secret name type =`, even in a comment or a string.

    The mask runs to the end of the SQL, because a quote in a password can hide where the statement ends.
    """
    if "secret" not in sql.lower():  # much quicker than the search
        return sql
    for keyword in _SECRET.finditer(sql):
        head, rest = sql[: keyword.end()], sql[keyword.end() :]
        for place, token in enumerate(islice(code_tokens(rest), _LONGEST_HEAD)):
            if token.text == "(" or (token.text == "=" and place > 1):
                return f"{head}{rest[: token.end]}{MASK}{')' * (token.text == '(')}"
            if token.keyword == "from" or not (token.kind in ("word", "quoted_name") or token.text == "."):
                break  # a column called `secret`
    return sql
