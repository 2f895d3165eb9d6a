"""Reading dbt's artifacts; writing ours, the compiled SQL and lineage.json to the target folder."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sitegen.files import write_atomically, write_changed
from sitegen.lineage.edges import NodeLineage, encode_lineage
from sitegen.manifest import dbt_writer
from sitegen.manifest.dbt_shapes import compiled_path
from sitegen.manifest.results import Compiled, Facts, Run
from sitegen.manifest.typed_mapping import JsonObject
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


def write_docs_artifacts(parsed: ParsedProject, plan: Plan, facts: Facts, run: Run) -> None:
    """An earlier command's results stay where this run has none of that kind.

    dbt's results can be judged only beside dbt's own manifest, so only `--build` replaces either.
    """
    if plan.unchanged:
        return
    if plan.mode != "build" and _holds_dbt_results(parsed.paths.target):
        parsed.progress.note(
            f"{parsed.paths.shown_target}/ holds dbt's results, so dbt's artifacts are left as they are."
        )
        return
    artifacts = ArtifactWriter(parsed)
    artifacts.write_manifest(facts.compiled)
    artifacts.write("catalog.json", dbt_writer.catalog_json(facts.manifest, facts.tables or {}, run.run_id))
    is_freshness = [result.unique_id.startswith("source.") for result in run.results]
    if any(is_freshness):
        artifacts.write_freshness(run)
    if not all(is_freshness):
        artifacts.write_results(run, facts.compiled, "build")


class ArtifactWriter:
    def __init__(self, parsed: ParsedProject) -> None:
        self._parsed, self._manifest, self._folder = parsed, parsed.manifest, parsed.paths.target

    def write_manifest(self, compiled: Mapping[str, Compiled]) -> None:
        """Also writes the compiled SQL, and removes that of nodes which no longer exist."""
        parsed = self._parsed
        shape = dbt_writer.manifest_json(
            self._manifest, compiled, parsed.invocation.id, parsed.paths.shown_target
        )
        self.write("manifest.json", shape)
        files = {key: f"{self._folder}/{compiled_path(node)}" for key, node in self._manifest.nodes.items()}
        if not parsed.paths.root.is_relative_to(self._folder.resolve()):  # else `compiled` may be the user's
            _remove_code_except(f"{self._folder}/compiled", set(files.values()))
        write_changed(
            {files[key]: mask_secrets(code.sql, parsed.secrets).encode() for key, code in compiled.items()}
        )

    def write_results(self, run: Run, compiled: Mapping[str, Compiled], which: str) -> None:
        args = {**self._parsed.invocation.flags, "which": which} | ({"trial": True} if run.trial else {})
        self.write("run_results.json", dbt_writer.run_results_json(run, self._manifest, compiled, args))

    def write_freshness(self, run: Run) -> None:
        chosen = self._parsed.options.freshness_output
        self.write(
            str(chosen.resolve()) if chosen else "sources.json", dbt_writer.sources_json(run, self._manifest)
        )

    def write(self, name: str, artifact: JsonObject) -> None:
        content = dbt_writer.encode(artifact)
        if secrets := self._parsed.secrets:
            escaped = [dbt_writer.encode(secret).decode()[1:-1] for secret in secrets]
            content = mask_secrets(content.decode(), escaped).encode()
        write_atomically(self._folder / name, content)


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
