"""dbt's artifacts to Facts."""

from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec

from sitegen.manifest.nodes import Doc, Group, Macro, Manifest, Node
from sitegen.manifest.results import Compiled, Facts, Freshness, Result, Run, Table, TableColumn

SECTIONS = ("nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries", "unit_tests")
_NODE_FIELDS = frozenset(Node.__struct_fields__)


def read_manifest(path: Path) -> Manifest:
    return _manifest(_load(path))


def read_artifacts(folder: Path) -> Facts:
    raw = _load(folder / "manifest.json")
    facts = Facts(manifest=_manifest(raw), generated_at=_time(raw["metadata"]["generated_at"]))
    for node_id, node in raw["nodes"].items():
        if node.get("compiled_code"):
            facts.compiled[node_id] = Compiled(sql=node["compiled_code"])
    if (folder / "catalog.json").exists():
        catalog = _load(folder / "catalog.json")
        facts.tables = {key: _table(entry) for key, entry in (catalog["nodes"] | catalog["sources"]).items()}
    for name in ("run_results.json", "sources.json"):
        if (folder / name).exists():
            run = _run(_load(folder / name))
            facts.runs.append(run)
            facts.results |= {result.unique_id: result for result in run.results}
    return facts


def _load(path: Path) -> Any:
    return msgspec.json.decode(path.read_bytes())


def _time(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def _present(raw: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in raw.items() if value is not None}


def _manifest(raw: dict[str, Any]) -> Manifest:
    return Manifest(
        project_name=raw["metadata"].get("project_name") or "",
        adapter_type=raw["metadata"]["adapter_type"],
        nodes={key: _node(node) for section in SECTIONS for key, node in (raw.get(section) or {}).items()},
        macros={key: msgspec.convert(_present(macro), Macro) for key, macro in raw["macros"].items()},
        docs=msgspec.convert(raw["docs"], dict[str, Doc]),
        groups=msgspec.convert(raw.get("groups") or {}, dict[str, Group]),
    )


def _node(raw: dict[str, Any]) -> Node:
    fields = _present(raw)
    fields["details"] = {key: value for key, value in fields.items() if key not in _NODE_FIELDS}
    if isinstance(fields.get("checksum"), dict):
        fields["checksum"] = fields["checksum"]["checksum"]
    fields.setdefault("alias", fields.get("identifier", ""))
    fields["columns"] = {name: _present(column) for name, column in fields.get("columns", {}).items()}
    return msgspec.convert(fields, Node)


def _table(raw: dict[str, Any]) -> Table:
    columns = sorted(raw["columns"].values(), key=lambda column: column["index"])
    return Table(
        kind="table" if raw["metadata"]["type"] == "BASE TABLE" else raw["metadata"]["type"].lower(),
        columns=[TableColumn(column["name"], column["type"], column.get("comment")) for column in columns],
    )


def _run(raw: dict[str, Any]) -> Run:
    finished = _time(raw["metadata"]["generated_at"])
    run = Run(
        run_id=raw["metadata"]["invocation_id"],
        command=raw.get("args", {}).get("which", "source freshness"),
        started_at=finished - raw["elapsed_time"],
        finished_at=finished,
    )
    for entry in raw["results"]:
        result = Result(
            unique_id=entry["unique_id"],
            status=entry["status"],
            started_at=_time(entry["timing"][0]["started_at"]) if entry.get("timing") else finished,
            seconds=entry.get("execution_time", 0.0),
            thread=entry.get("thread_id", ""),
            message=entry.get("message"),
            failures=entry.get("failures"),
            run_id=run.run_id,
        )
        if "max_loaded_at" in entry:
            loaded, checked = _time(entry["max_loaded_at"]), _time(entry["snapshotted_at"])
            result.freshness = Freshness(max_loaded_at=loaded, checked_at=checked)
        run.results.append(result)
    return run
