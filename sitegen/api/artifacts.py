"""Writing dbt's artifacts and the compiled SQL to the target folder."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec import Struct

from sitegen.api.workers import LARGEST_COPY, Job, Parcel, Workers
from sitegen.files import write_atomically, write_changed
from sitegen.manifest import dbt_writer
from sitegen.manifest.dbt_shapes import Json, compiled_path
from sitegen.manifest.nodes import RELATIONS, Manifest
from sitegen.manifest.results import Compiled, Facts, Run, Table
from sitegen.secrecy import mask_secrets


class Artifacts(Struct, kw_only=True):
    """Where one command's artifacts go, and what they all say."""

    manifest: Manifest
    folder: str
    shown_folder: str  # from the project's root
    freshness_file: str
    run_id: str
    flags: dict[str, Any]
    secrets: list[str]

    def write_manifest(self, compiled: Mapping[str, Compiled]) -> None:
        self._write(
            "manifest.json", dbt_writer.manifest_json(self.manifest, compiled, self.run_id, self.shown_folder)
        )
        nodes = self.manifest.nodes
        write_changed(
            {
                f"{self.folder}/{compiled_path(nodes[key])}": mask_secrets(code.sql, self.secrets).encode()
                for key, code in compiled.items()
            }
        )

    def write_results(self, run: Run, compiled: Mapping[str, Compiled], which: str) -> None:
        args = self.flags | {"which": which}
        self._write("run_results.json", dbt_writer.run_results_json(run, self.manifest, compiled, args))

    def write_freshness(self, run: Run) -> None:
        self._write(self.freshness_file, dbt_writer.sources_json(run, self.manifest))

    def write_all(self, compiled: Mapping[str, Compiled], tables: Mapping[str, Table], run: Run) -> None:
        """The results of an earlier command stay where this run has none of that kind."""
        self.write_manifest(compiled)
        self._write("catalog.json", dbt_writer.catalog_json(self.manifest, tables, self.run_id))
        is_freshness = [result.unique_id.startswith("source.") for result in run.results]
        if any(is_freshness):
            self.write_freshness(run)
        if not all(is_freshness):
            self.write_results(run, compiled, "build")

    @contextmanager
    def writing_all(self, facts: Facts, run: Run, workers: Workers) -> Iterator[None]:
        """A worker with time to spare writes them while the caller goes on, even if that then fails."""
        everything = _Everything(self, facts.compiled, facts.tables or {}, run)
        if not workers.has_spare_time or len(self.manifest.of_type(*RELATIONS)) > LARGEST_COPY:
            everything.write()
            yield
            return
        finish = workers.begin(WRITE_ARTIFACTS, [everything])
        try:
            yield
        except Exception:
            finish()
            raise
        finish()

    def _write(self, name: str, artifact: Json) -> None:
        content = dbt_writer.encode(artifact)
        if self.secrets:
            escaped = [dbt_writer.encode(secret).decode()[1:-1] for secret in self.secrets]
            content = mask_secrets(content.decode(), escaped).encode()
        write_atomically(Path(self.folder, name), content)


class _Everything(Parcel):
    artifacts: Artifacts
    compiled: dict[str, Compiled]
    tables: dict[str, Table]
    run: Run

    def write(self) -> None:
        self.artifacts.write_all(self.compiled, self.tables, self.run)


def _writer() -> Callable[[_Everything], None]:
    return _Everything.write


WRITE_ARTIFACTS = Job(_writer)
