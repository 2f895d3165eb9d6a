"""Writing dbt's artifacts: manifest v12, run results v6, catalog v1 and sources v3."""

import os
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

import msgspec

from sitegen.interrupting import interruptible
from sitegen.manifest import dbt_shapes
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.results import Compiled, Result, Run, Table
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.secrecy import metadata_variables
from sitegen.version import DBT_VERSION, VERSION

_TABLE_TYPES = {"table": "BASE TABLE"}


def encode(artifact: object) -> bytes:
    return msgspec.json.encode(artifact, enc_hook=_plain)


def _plain(value: object) -> object:
    """Encode a value that JSON has no type for. A template can pass anything to `config()`."""
    return getattr(value, "plain_value", str(value))


def _timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def _metadata(schema: str, invocation_id: str) -> JsonObject:
    return {
        "dbt_schema_version": f"https://schemas.getdbt.com/dbt/{schema}.json",
        "dbt_version": DBT_VERSION,
        "generated_at": _timestamp(datetime.now(UTC).timestamp()),
        "invocation_id": invocation_id,
        "env": {key: os.environ[name] for key, name in metadata_variables().items()},
    }


def manifest_json(
    manifest: Manifest, compiled: Mapping[str, Compiled], run_id: str, target_path: str
) -> JsonObject:
    sections: dict[str, JsonObject] = {name: {} for name in ("nodes", *dbt_shapes.SECTIONS.values())}
    group_map: dict[str, list[str]] = {}
    for node_id, node in interruptible(manifest.nodes.items()):
        section = dbt_shapes.section_of(node)
        shape = dbt_shapes.node_json(node)
        if node_id in compiled and section in ("nodes", "functions"):
            path = f"{target_path}/{dbt_shapes.compiled_path(node)}"
            shape |= {"compiled": True, "compiled_code": compiled[node_id].sql, "compiled_path": path}
            dbt_shapes.name_foreign_key_targets(shape, compiled[node_id].foreign_key_targets)
        sections[section][node_id] = msgspec.Raw(encode(shape))  # encoded at once, to save memory
        if node.group:
            group_map.setdefault(node.group, []).append(node_id)
    disabled: dict[str, list[JsonObject]] = {}
    for node in manifest.disabled:
        disabled.setdefault(node.unique_id, []).append(dbt_shapes.node_json(node))
    graph = Graph(manifest)
    project = {"project_name": manifest.project_name, "adapter_type": manifest.adapter_type}
    return {
        "metadata": _metadata("manifest/v12", run_id) | project | {"send_anonymous_usage_stats": False},
        **sections,
        "macros": {key: dbt_shapes.macro_json(macro) for key, macro in manifest.macros.items()},
        "docs": {key: dbt_shapes.doc_json(doc) for key, doc in manifest.docs.items()},
        "groups": {key: dbt_shapes.group_json(group) for key, group in manifest.groups.items()},
        "selectors": manifest.selectors,
        "disabled": disabled,
        "parent_map": graph.parents,
        "child_map": graph.children,
        "group_map": group_map,
    }


def _response(result: Result, node: Node | None) -> JsonObject:
    """A test's verdict, and a source's age, is the one row of a query."""
    is_queried = result.freshness and node and (node.loaded_at_field or node.loaded_at_query)
    if is_queried or (result.unique_id.startswith("test.") and result.failures is not None):
        return {"_message": "SELECT 1", "code": "SELECT", "rows_affected": 1}
    return {} if result.rows_affected is None else {"rows_affected": result.rows_affected}


def _timing(result: Result, node: Node | None) -> JsonObject:
    start, end = _timestamp(result.started_at), _timestamp(result.started_at + result.seconds)
    return {
        "unique_id": result.unique_id,
        "status": result.status,
        "timing": [
            {"name": "compile", "started_at": start, "completed_at": start},  # it is not timed apart
            {"name": "execute", "started_at": start, "completed_at": end},
        ],
        "thread_id": result.thread,
        "execution_time": result.seconds,
        "adapter_response": _response(result, node),
    }


def _elapsed(run: Run) -> float:
    return (run.finished_at or run.started_at) - run.started_at


def run_results_json(
    run: Run, manifest: Manifest, compiled: Mapping[str, Compiled], args: JsonObject
) -> JsonObject:
    def entry(result: Result) -> JsonObject:
        node, code = manifest.nodes.get(result.unique_id), compiled.get(result.unique_id)
        return _timing(result, node) | {
            "message": result.message,
            "failures": result.failures,
            "compiled": code is not None,
            "compiled_code": code and code.sql,
            "relation_name": node and node.relation_name,
        }

    return {
        "metadata": _metadata("run-results/v6", run.run_id),
        "args": {"sitegen_version": VERSION} | args,  # early, so that the writer is told from the first bytes
        "results": [entry(result) for result in run.results if not result.unique_id.startswith("source.")],
        "elapsed_time": _elapsed(run),
    }


def sources_json(run: Run, manifest: Manifest) -> JsonObject:
    def entry(result: Result) -> JsonObject:
        if not (found := result.freshness):
            return {"unique_id": result.unique_id, "error": result.message, "status": "runtime error"}
        loaded_at, source = found.max_loaded_at or 0.0, manifest.nodes[result.unique_id]
        return _timing(result, source) | {
            "max_loaded_at": datetime.fromtimestamp(loaded_at, UTC).isoformat(),
            "snapshotted_at": datetime.fromtimestamp(found.checked_at, UTC).isoformat(),
            "max_loaded_at_time_ago_in_s": found.checked_at - loaded_at,
            "criteria": source.freshness,
        }

    return {
        "metadata": _metadata("sources/v3", run.run_id),
        "results": [entry(result) for result in run.results if result.unique_id.startswith("source.")],
        "elapsed_time": _elapsed(run),
    }


def catalog_json(manifest: Manifest, tables: Mapping[str, Table], run_id: str) -> JsonObject:
    def entries(nodes: Iterable[Node]) -> JsonObject:
        return {n.unique_id: _table_json(n, tables[n.unique_id]) for n in nodes if n.unique_id in tables}

    return {
        "metadata": _metadata("catalog/v1", run_id),
        "nodes": entries(manifest.of_type("model", "seed", "snapshot")),
        "sources": entries(manifest.of_type("source")),
        "errors": None,
    }


def _table_json(node: Node, table: Table) -> JsonObject:
    figures = {"row_count": ("Rows", table.row_count), "bytes": ("Size in bytes", table.size_bytes)}
    return {
        "unique_id": node.unique_id,
        "metadata": {
            "type": _TABLE_TYPES.get(table.kind, table.kind.upper()),
            "database": node.database,
            "schema": node.schema,
            "name": node.alias,
            "comment": table.comment,
            "owner": None,
        },
        "columns": {
            column.name: {"name": column.name, "type": column.type, "index": index, "comment": column.comment}
            for index, column in enumerate(table.columns, 1)
        },
        "stats": {
            key: {"id": key, "label": label, "value": value, "include": True, "description": None}
            for key, (label, value) in figures.items()
            if value is not None
        },
    }
