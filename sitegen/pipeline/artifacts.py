"""Reading dbt's artifacts; writing ours, the compiled SQL and lineage.json to the target folder."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from msgspec import Struct
from msgspec.structs import astuple

from sitegen.files import write_atomically, write_changed
from sitegen.lineage.edges import NodeLineage, encode_lineage
from sitegen.manifest import dbt_writer
from sitegen.manifest.dbt_shapes import compiled_path
from sitegen.manifest.nodes import RELATIONS, Manifest
from sitegen.manifest.results import Compiled, Facts, Run, Table
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.parallel import AsJson, Workers
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.plan import Plan
from sitegen.progress import Progress
from sitegen.secrecy import mask_secrets

_METADATA_BYTES = 1024  # our artifacts name their writer within these


def read_dbt_artifacts(folder: Path, progress: Progress) -> tuple[Facts, Run]:
    """The facts, and an empty run, since nothing is run."""
    from sitegen.manifest.dbt_reader import read_artifacts_with_notes

    facts, notes = read_artifacts_with_notes(folder)
    for note in notes:
        progress.note(note)
    return facts, Run(run_id="", command="", started_at=0)


def write_lineage(paths: Paths, lineage: dict[str, NodeLineage]) -> None:
    write_atomically(paths.target / "lineage.json", encode_lineage(lineage))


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

    @classmethod
    def of(cls, parsed: ParsedProject) -> Self:
        paths, chosen = parsed.paths, parsed.options.freshness_output
        return cls(
            manifest=parsed.manifest,
            folder=paths.target.as_posix(),
            shown_folder=paths.shown_target,
            may_prune=not paths.root.is_relative_to(paths.target.resolve()),
            freshness_file=str(chosen.resolve()) if chosen else "sources.json",
            run_id=parsed.invocation.id,
            flags=parsed.invocation.flags,
            secrets=parsed.secrets,
        )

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
        self.write("run_results.json", dbt_writer.run_results_json(run, self.manifest, compiled, args))

    def write_freshness(self, run: Run) -> None:
        self.write(self.freshness_file, dbt_writer.sources_json(run, self.manifest))

    def write(self, name: str, artifact: JsonObject) -> None:
        content = dbt_writer.encode(artifact)
        if self.secrets:
            escaped = [dbt_writer.encode(secret).decode()[1:-1] for secret in self.secrets]
            content = mask_secrets(content.decode(), escaped).encode()
        write_atomically(Path(self.folder, name), content)


class _DocsArtifacts(Struct):
    writer: ArtifactWriter
    compiled: dict[str, Compiled]
    tables: dict[str, Table]
    run: Run


@contextmanager
def writing_artifacts(
    parsed: ParsedProject, plan: Plan, facts: Facts, run: Run, workers: Workers
) -> Iterator[None]:
    """For `docs generate`. A worker may write them during the block. They are written even if it fails."""
    # dbt's results can be judged only beside dbt's own manifest, so only --build replaces either.
    is_dbts = plan.mode != "build" and _holds_dbt_results(parsed.paths.target)
    if is_dbts and not plan.unchanged:
        parsed.progress.note(
            f"{parsed.paths.shown_target}/ holds dbt's results, so dbt's artifacts are left as they are."
        )
    if is_dbts or plan.unchanged:
        yield
        return
    task = _DocsArtifacts(ArtifactWriter.of(parsed), facts.compiled, facts.tables or {}, run)
    workers = workers.for_copy_of(len(facts.manifest.of_type(*RELATIONS)))
    written = workers.map("whole project", _write_docs_artifacts, [AsJson(task, dbt_writer.encode)])
    try:
        yield
    finally:
        list(written)


def load_artifact_writer() -> None:
    """Sending this function to a worker makes it import the module."""


def _write_docs_artifacts(task: AsJson[_DocsArtifacts]) -> None:
    """An earlier command's results stay where this run has none of that kind."""
    writer, compiled, tables, run = astuple(task.value)
    writer.write_manifest(compiled)
    writer.write("catalog.json", dbt_writer.catalog_json(writer.manifest, tables, writer.run_id))
    is_freshness = [result.unique_id.startswith("source.") for result in run.results]
    if any(is_freshness):
        writer.write_freshness(run)
    if not all(is_freshness):
        writer.write_results(run, compiled, "build")


def _holds_dbt_results(target: Path) -> bool:
    with suppress(FileNotFoundError), (target / "run_results.json").open("rb") as file:
        start = file.read(_METADATA_BYTES)
        return b'"metadata"' in start and b'"sitegen_version"' not in start
    return False


def _remove_code_except(top: str, kept: set[str]) -> None:
    emptied = set()
    for folder, subfolders, names in os.walk(top, topdown=False):
        paths = (f"{folder}/{name}".replace(os.sep, "/") for name in names if name.endswith((".sql", ".py")))
        stale = [path for path in paths if path not in kept]
        for path in stale:
            Path(path).unlink(missing_ok=True)
        if stale or any(f"{folder}{os.sep}{name}" in emptied for name in subfolders):
            with suppress(OSError):  # it still holds something
                Path(folder).rmdir()
                emptied.add(folder)
