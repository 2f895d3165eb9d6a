"""Looking at what the warehouse holds, for the catalog."""

from collections.abc import Iterable, Mapping
from contextlib import suppress

from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.results import ColumnProfile, Facts, Result, Sample, Table
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.session import Session

SAMPLE_ROWS = 5


def row_count(node: Node, result: Result) -> int | None:
    """Where building the node tells how many rows it has."""
    is_whole = node.materialized in ("table", "seed") and not node.config["post-hook"]
    return result.rows_affected if is_whole else None


def describe_tables(session: Session, manifest: Manifest) -> dict[str, Table]:
    warehouse = session.warehouse
    relations = {
        key: warehouse.relation_of(node) for key, node in manifest.nodes.items() if node.has_relation
    }
    return warehouse.describe(session, relations)


def read_tables(session: Session, manifest: Manifest, just_built: Iterable[Result]) -> dict[str, Table]:
    """With their row counts."""
    warehouse, tables = session.warehouse, describe_tables(session, manifest)
    for result in just_built:
        rows = row_count(manifest.nodes[result.unique_id], result)
        if rows is not None and result.unique_id in tables:
            tables[result.unique_id].row_count = rows
    uncounted = {
        key: warehouse.relation_of(manifest.nodes[key])
        for key, table in tables.items()
        if table.kind == "table" and table.row_count is None
    }
    for key, count in warehouse.count_rows(session, uncounted).items():
        tables[key].row_count = count
    return tables


def sample_failures(session: Session, facts: Facts) -> dict[str, Sample]:
    samples = {}
    for test in facts.manifest.of_type("test"):
        result, compiled = facts.current_result(test.unique_id), facts.compiled.get(test.unique_id)
        if result and compiled and result.status in ("fail", "warn"):
            with suppress(DatabaseError):
                reply = session.execute(f"select * from (\n{compiled.sql}\n) as failing limit {SAMPLE_ROWS}")
                samples[test.unique_id] = Sample(
                    list(reply.columns), [list(map(_text, row)) for row in reply.rows]
                )
    return samples


def profile_columns(
    session: Session, manifest: Manifest, tables: Mapping[str, Table]
) -> dict[str, dict[str, ColumnProfile]]:
    """One scan of each relation. Nested and other unordered types get only their null count."""
    warehouse, profiles = session.warehouse, {}
    for key, table in tables.items():
        figures = []
        for column in table.columns:
            name = warehouse.quote(column.name)
            ordered = [f"count(distinct {name})", f"min({name})", f"max({name})"]
            figures += [f"count({name})", *(ordered if _is_ordered(column.type) else ["null"] * 3)]
        with suppress(DatabaseError):
            relation = warehouse.relation_of(manifest.nodes[key])
            rows, *found = session.rows(f"select count(*), {', '.join(figures)} from {relation}")[0]
            profiles[key] = {
                column.name: ColumnProfile(
                    rows=rows, nulls=rows - filled, distinct=distinct, minimum=_text(low), maximum=_text(high)
                )
                for column, filled, distinct, low, high in zip(table.columns, *[iter(found)] * 4, strict=True)
            }
    return profiles


def _is_ordered(data_type: str) -> bool:
    name = data_type.lower()
    is_nested = any(mark in name for mark in ("[", "<", "struct", "map", "array", "union"))
    families = ("int", "char", "text", "string", "date", "time", "num", "dec", "float", "double", "real")
    return not is_nested and any(family in name for family in families)


def _text(value: object) -> str | None:
    return None if value is None else str(value)[:200]
