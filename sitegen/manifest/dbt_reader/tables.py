"""Reading catalog.json into Tables."""

import math
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from sitegen.manifest.dbt_reader.decoding import Metadata, decode_artifact
from sitegen.manifest.dbt_reader.runs import run_of
from sitegen.manifest.results import Run, Table, TableColumn

# Each adapter names its statistics in its own way.
_ROW_COUNTS = ("row_count", "num_rows", "rows")
_SIZES = ("bytes", "num_bytes", "size")


class _Column(Struct, gc=False):
    name: str
    type: str | None = None
    index: float = 0
    comment: str | None = None


class _About(Struct, gc=False):
    database: str | None = None
    schema: str | None = None
    name: str | None = None
    type: str | None = None
    comment: str | None = None


class _Statistic(Struct, gc=False):
    value: object = None


class _Relation(Struct, gc=False):
    metadata: _About
    columns: dict[str, _Column] = {}
    stats: dict[str, _Statistic] = {}


class _File(Struct):
    metadata: Metadata
    nodes: dict[str, _Relation]
    sources: dict[str, _Relation] = {}
    errors: list[str] | None = None


class CatalogFile(NamedTuple):
    tables: dict[str, Table]  # by unique id
    errors: int  # that dbt had while it listed them
    run: Run
    places: dict[str, tuple[str | None, str, str]]  # each table's database, schema and name


def read_catalog(path: Path) -> CatalogFile:
    file = decode_artifact(path, "catalog", _File)
    relations = file.nodes | file.sources
    return CatalogFile(
        {node_id: _table(relation) for node_id, relation in relations.items()},
        len(file.errors or ()),
        run_of(file.metadata, "docs generate"),
        {
            node_id: (about.database, about.schema or "", about.name or "")
            for node_id, relation in relations.items()
            for about in [relation.metadata]
        },
    )


def _table(relation: _Relation) -> Table:
    kind = (relation.metadata.type or "table").lower().replace("_", " ")
    columns = sorted(relation.columns.values(), key=lambda column: column.index)
    return Table(
        kind="table" if kind == "base table" else kind,
        columns=[TableColumn(column.name, column.type or "", column.comment or None) for column in columns],
        row_count=_statistic(relation, _ROW_COUNTS),
        size_bytes=_statistic(relation, _SIZES),
        comment=relation.metadata.comment or None,
    )


def _statistic(relation: _Relation, names: tuple[str, ...]) -> int | None:
    for name in filter(relation.stats.__contains__, names):
        value = relation.stats[name].value
        if isinstance(value, int | float) and math.isfinite(value) and value >= 0:
            return int(value)
    return None
