"""Looking at what the warehouse holds, for the catalog."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.results import ColumnProfile, Compiled, Result, Sample, Table
from sitegen.runner.repeating import has_hooks
from sitegen.warehouse.connection import DatabaseError, PartlyDescribed
from sitegen.warehouse.session import Session

SAMPLE_ROWS = 5


def row_count(node: Node, result: Result) -> int | None:
    """The node's number of rows just after its build, where the build tells."""
    is_whole = node.materialized in ("table", "seed") and not node.config.post_hooks
    return result.rows_affected if is_whole else None


def built_row_counts(
    manifest: Manifest, results: Sequence[Result], compiled: Mapping[str, Compiled]
) -> dict[str, int]:
    """The rows that this run's builds wrote. None count if a hook or a template may have changed them."""
    nodes = [manifest.nodes[result.unique_id] for result in results]
    sent_sql = any(compiled[node.unique_id].read_rows for node in nodes if node.unique_id in compiled)
    if sent_sql or any(has_hooks(node) or "on-run-end" in node.tags for node in nodes):
        return {}
    counts = {node.unique_id: row_count(node, result) for node, result in zip(nodes, results, strict=True)}
    return {key: count for key, count in counts.items() if count is not None}


def describe_tables(session: Session, manifest: Manifest) -> dict[str, Table]:
    """The relations that exist."""
    warehouse = session.warehouse
    relations = {
        key: warehouse.relation_of(node)
        for key, node in manifest.nodes.items()
        if node.has_relation and node.has_known_place
    }
    return warehouse.describe(session, relations)


def read_tables(
    session: Session, manifest: Manifest, known_counts: Mapping[str, int], warn: Callable[[str], None]
) -> tuple[dict[str, Table], set[str]]:
    """The same, with row counts where those are known or free to count, and the nodes that are unreadable."""
    warehouse, unreadable = session.warehouse, set[str]()
    try:
        tables = describe_tables(session, manifest)
    except PartlyDescribed as partly:
        warn(partly.cause)
        tables, unreadable = partly.tables, partly.unknown
    uncounted = {
        key: warehouse.relation_of(manifest.nodes[key])
        for key, table in tables.items()
        if table.kind == "table" and table.row_count is None and key not in known_counts
    }
    for key, count in {**known_counts, **warehouse.count_rows(session, uncounted)}.items():
        if key in tables:
            tables[key].row_count = count
    return tables, unreadable


def sample_failures(
    session: Session, manifest: Manifest, results: Mapping[str, Result], compiled: Mapping[str, Compiled]
) -> dict[str, Sample]:
    samples = {}
    for test in manifest.of_type("test"):
        result, code = results.get(test.unique_id), compiled.get(test.unique_id)
        if result and code and result.status in ("fail", "warn"):
            with suppress(DatabaseError):
                reply = session.execute(f"select * from (\n{code.sql}\n) as failing limit {SAMPLE_ROWS}")
                samples[test.unique_id] = Sample(
                    list(reply.columns), [list(map(value_text, row)) for row in reply.rows]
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
                    rows=rows,
                    nulls=rows - filled,
                    distinct=distinct,
                    minimum=value_text(low),
                    maximum=value_text(high),
                )
                for column, filled, distinct, low, high in zip(table.columns, *[iter(found)] * 4, strict=True)
            }
    return profiles


def _is_ordered(data_type: str) -> bool:
    name = data_type.lower()
    is_nested = any(mark in name for mark in ("[", "<", "struct", "map", "array", "union", "point"))
    families = ("int", "char", "text", "string", "date", "time", "num", "dec", "float", "double", "real")
    return not is_nested and any(family in name for family in families)


def value_text(value: object) -> str | None:
    return None if value is None else str(value)[:200]
