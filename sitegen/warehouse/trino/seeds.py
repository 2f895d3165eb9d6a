"""A seed's rows as INSERTs. They go as JSON text, since Trino plans a long VALUES list cell by cell."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from sitegen.warehouse.column import Column
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.seed_file import SeedFile

_CHARACTERS = (
    400_000  # of JSON a statement. Quoting can double it, and by default the server takes a million.
)


def insert_statements(
    table: Relation, columns: Sequence[Column], seed: SeedFile, literal: Callable[[str], str]
) -> Iterator[str]:
    cells = ", ".join(_from_text(f"cells[{number}]", column) for number, column in enumerate(columns, 1))
    for text in _json_arrays(seed):
        rows = f"cast(json_parse({literal(text)}) as array(array(varchar)))"
        yield f"insert into {table.render()} select {cells}\nfrom unnest({rows}) as seed (cells)"


def _json_arrays(seed: SeedFile) -> Iterator[str]:
    rows: list[str] = []
    size = 0
    for row in chain.from_iterable(seed.batches(10_000)):
        text = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
        if rows and size + len(text) > _CHARACTERS:
            yield f"[{','.join(rows)}]"
            rows, size = [], 0
        rows.append(text)
        size += len(text) + 1
    if rows:
        yield f"[{','.join(rows)}]"


def _from_text(cell: str, column: Column) -> str:
    if column.dtype.startswith("timestamp"):
        cell = rf"regexp_replace({cell}, '(\d)T(\d)', '$1 $2')"
    # A cast would cut text that is too long, where the insert refuses it.
    return cell if column.is_string() else f"cast({cell} as {column.exact_type})"
