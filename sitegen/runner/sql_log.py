"""The log of every statement sent to the warehouse."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sitegen.secrecy import MASK, mask_secrets
from sitegen.warehouse.session import SqlLog

MAX_BYTES = 20 * 2**20
_SECRET_DEFINITION = re.compile(r"(\bsecret\s+\w*\s*\().*", re.I | re.S)


@contextmanager
def sql_log(folder: Path, secrets: list[str]) -> Iterator[SqlLog]:
    path = folder / "sql.log"
    folder.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > MAX_BYTES:
        path.replace(folder / "sql.previous.log")
    with path.open("ab", buffering=0) as file:

        def write(label: str, sql: str) -> None:
            if "secret" in sql.lower():
                sql = _SECRET_DEFINITION.sub(rf"\1{MASK})", sql)
            entry = f"-- {time.strftime('%Y-%m-%d %H:%M:%S')} {label}\n{sql.strip().rstrip(';')}\n;\n\n"
            file.write(mask_secrets(entry, secrets).encode(errors="replace"))

        yield write
