"""Writing dbt's artifacts and the compiled SQL. A worker can do it without importing the engine."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import astuple

from sitegen.files import write_atomically, write_changed
from sitegen.interrupting import interruptible
from sitegen.manifest import dbt_writer
from sitegen.manifest.dbt_shapes import compiled_path
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.results import Compiled, Result, Run, Table
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.parallel import AsJson
from sitegen.secrecy import mask_secrets


class ArtifactWriter(Struct, kw_only=True):
    """Writes one command's artifacts. It holds plain values, so that a worker can be given it."""

    manifest: Manifest
    folder: str
    shown_folder: str
    may_prune: bool  # not where the target folder holds the project, as `compiled/` may then be the user's
    freshness_file: str
    run_id: str
    flags: JsonObject
    secrets: list[str]

    def write_manifest(self, compiled: Mapping[str, Compiled]) -> None:
        """Also writes the compiled SQL, and removes that of nodes which no longer exist."""
        self.write(
            "manifest.json", dbt_writer.manifest_json(self.manifest, compiled, self.run_id, self.shown_folder)
        )
        files = {key: f"{self.folder}/{compiled_path(node)}" for key, node in self.manifest.nodes.items()}
        if self.may_prune:
            _remove_code_except(f"{self.folder}/compiled", set(files.values()))
        write_changed(
            {files[key]: mask_secrets(code.sql, self.secrets).encode() for key, code in compiled.items()}
        )

    def write_results(self, run: Run, compiled: Mapping[str, Compiled], which: str) -> None:
        args = {**self.flags, "which": which} | ({"trial": True} if run.trial else {})
        artifact = dbt_writer.run_results_json(run, self.manifest, compiled, args)
        batched = {
            result.unique_id: result for result in run.results if result.batches or result.failed_batches
        }
        for entry in artifact["results"]:
            if result := batched.get(entry["unique_id"]):
                entry["batch_results"] = _batch_results(result, self.manifest.nodes[result.unique_id])
        self.write("run_results.json", artifact)

    def write_freshness(self, run: Run) -> None:
        self.write(self.freshness_file, dbt_writer.sources_json(run, self.manifest))

    def write(self, name: str, artifact: JsonObject) -> None:
        content = dbt_writer.encode(artifact)
        if self.secrets:
            content = mask_secrets(content.decode(), self.secrets).encode()
        write_atomically(Path(self.folder, name), content)


def _batch_results(result: Result, node: Node) -> JsonObject:
    from sitegen.templating.event_time import moment_of, period

    return {
        outcome: [
            [start, period(moment_of(start), node.config.batch_size, 1).isoformat()] for start in starts
        ]
        for outcome, starts in (("successful", result.batches), ("failed", result.failed_batches))
    }


class DocsArtifacts(Struct):
    writer: ArtifactWriter
    compiled: dict[str, Compiled]
    tables: dict[str, Table] | None  # None when the warehouse was not read
    run: Run


def load_artifact_writer() -> None:
    """Sending this function to a worker makes it import the module."""


def write_docs_artifacts(task: AsJson[DocsArtifacts]) -> None:
    """An earlier command's results stay where this run has none of that kind."""
    writer, compiled, tables, run = astuple(task.value)
    writer.write_manifest(compiled)
    if tables is not None:
        writer.write("catalog.json", dbt_writer.catalog_json(writer.manifest, tables, writer.run_id))
    is_freshness = [result.unique_id.startswith("source.") for result in run.results]
    if any(is_freshness):
        writer.write_freshness(run)
    if not all(is_freshness):
        writer.write_results(run, compiled, "build")


def _remove_code_except(top: str, kept: set[str]) -> None:
    emptied = set()
    for folder, subfolders, names in interruptible(os.walk(top, topdown=False)):
        paths = (f"{folder}/{name}".replace(os.sep, "/") for name in names if name.endswith((".sql", ".py")))
        stale = [
            path for path in paths if path not in kept and folder != top
        ]  # ours are in packages' folders
        for path in stale:
            Path(path).unlink(missing_ok=True)
        if stale or any(f"{folder}{os.sep}{name}" in emptied for name in subfolders):
            with suppress(OSError):  # it still holds something
                Path(folder).rmdir()
                emptied.add(folder)
