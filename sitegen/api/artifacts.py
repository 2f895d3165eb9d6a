"""Writing dbt's artifacts and the compiled SQL to the target folder."""

import os
from collections.abc import Mapping
from pathlib import Path

from sitegen.api.workspace import Workspace
from sitegen.files import write_atomically, write_if_changed
from sitegen.manifest import dbt_writer
from sitegen.manifest.dbt_shapes import Json, compiled_path
from sitegen.manifest.results import Compiled, Facts, Run, Table
from sitegen.secrecy import mask_secrets


def shown_target(workspace: Workspace) -> str:
    return os.path.relpath(workspace.target_dir, workspace.project.root).replace(os.sep, "/")


def _write(workspace: Workspace, name: str | Path, artifact: Json) -> None:
    content = dbt_writer.encode(artifact)
    if workspace.secrets:
        escaped = [dbt_writer.encode(secret).decode()[1:-1] for secret in workspace.secrets]
        content = mask_secrets(content.decode(), escaped).encode()
    write_atomically(workspace.target_dir / name, content)


def write_manifest(workspace: Workspace, compiled: Mapping[str, Compiled]) -> None:
    manifest, run_id = workspace.manifest, workspace.invocation.id
    _write(
        workspace,
        "manifest.json",
        dbt_writer.manifest_json(manifest, compiled, run_id, shown_target(workspace)),
    )
    for key, code in compiled.items():
        path = f"{workspace.target_dir}/{compiled_path(manifest.nodes[key])}"
        write_if_changed(path, mask_secrets(code.sql, workspace.secrets).encode())


def write_results(workspace: Workspace, run: Run, compiled: Mapping[str, Compiled], which: str) -> None:
    args = workspace.invocation.flags | {"which": which}
    _write(
        workspace, "run_results.json", dbt_writer.run_results_json(run, workspace.manifest, compiled, args)
    )


def write_freshness(workspace: Workspace, run: Run) -> None:
    chosen = workspace.options.freshness_output
    _write(
        workspace,
        chosen.resolve() if chosen else "sources.json",
        dbt_writer.sources_json(run, workspace.manifest),
    )


def write_catalog(workspace: Workspace, tables: Mapping[str, Table]) -> None:
    _write(
        workspace,
        "catalog.json",
        dbt_writer.catalog_json(workspace.manifest, tables, workspace.invocation.id),
    )


def write_all(workspace: Workspace, facts: Facts, run: Run) -> None:
    """The results of an earlier command stay where this run has none of that kind."""
    write_manifest(workspace, facts.compiled)
    write_catalog(workspace, facts.tables or {})
    is_freshness = [result.unique_id.startswith("source.") for result in run.results]
    if any(is_freshness):
        write_freshness(workspace, run)
    if not all(is_freshness):
        write_results(workspace, run, facts.compiled, "build")
