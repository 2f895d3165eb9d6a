"""Which artifacts a command reads, and which it writes to the target folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from sitegen.files import write_atomically
from sitegen.lineage.edges import NodeLineage, encode_lineage
from sitegen.manifest import dbt_writer
from sitegen.manifest.facts import Facts
from sitegen.manifest.nodes import RELATIONS
from sitegen.manifest.results import Run
from sitegen.parallel import AsJson, Workers
from sitegen.pipeline.artifact_writer import ArtifactWriter, DocsArtifacts, write_docs_artifacts
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.plan import Plan
from sitegen.progress import Progress
from sitegen.site.text.catalog_words import with_english_reasons

_METADATA_BYTES = 65_536  # our run_results.json names its writer within these


def read_dbt_artifacts(folders: Sequence[Path], progress: Progress) -> tuple[Facts, Run]:
    """The facts, and an empty run, since nothing is run."""
    from sitegen.manifest.dbt_reader import read_artifacts_with_notes

    facts, notes = read_artifacts_with_notes(*folders)
    for note in notes:
        progress.note(note)
    return facts, Run(run_id="", command="", started_at=0)


def write_lineage(paths: Paths, lineage: dict[str, NodeLineage]) -> None:
    write_atomically(paths.target / "lineage.json", encode_lineage(with_english_reasons(lineage)))


def artifact_writer(parsed: ParsedProject) -> ArtifactWriter:
    paths, chosen = parsed.paths, parsed.options.freshness_output
    return ArtifactWriter(
        manifest=parsed.manifest,
        folder=paths.target.as_posix(),
        shown_folder=paths.shown_target,
        may_prune=not paths.root.is_relative_to(paths.target.resolve()),
        freshness_file=str(chosen.resolve()) if chosen else "sources.json",
        run_id=parsed.invocation.id,
        flags=parsed.invocation.flags,
        secrets=parsed.secrets,
    )


@contextmanager
def writing_artifacts(
    parsed: ParsedProject, plan: Plan, facts: Facts, run: Run, workers: Workers
) -> Iterator[None]:
    """For `docs generate`. A worker may write them during the block. They are written even if it fails."""
    # dbt's results can be judged only beside dbt's own manifest, so only --build replaces either.
    keeps_dbts = plan.mode != "build" and holds_dbt_results(parsed.paths.target)
    if keeps_dbts:
        parsed.progress.note(
            f"{parsed.paths.shown_target}/ holds dbt's results, so dbt's artifacts are left as they are."
        )
        yield
        return
    task = DocsArtifacts(artifact_writer(parsed), facts.compiled, facts.tables, run)
    workers = workers.for_copy_of(len(facts.manifest.of_type(*RELATIONS)))
    written = workers.map("whole project", write_docs_artifacts, [AsJson(task, dbt_writer.encode)])
    if not (workers.running or run.is_save):  # better now, while any workers are still tracing
        list(written)
    try:
        yield
    finally:
        list(written)


@contextmanager
def writing_manifest(parsed: ParsedProject, facts: Facts) -> Iterator[None]:
    """After a save that changed only descriptions, which the other artifacts do not hold."""
    yield
    if not holds_dbt_results(parsed.paths.target):
        artifact_writer(parsed).write_manifest(facts.compiled)


def holds_dbt_results(target: Path) -> bool:
    with suppress(FileNotFoundError), (target / "run_results.json").open("rb") as file:
        start = file.read(_METADATA_BYTES)
        return b'"metadata"' in start and b'"sitegen_version"' not in start
    return False
