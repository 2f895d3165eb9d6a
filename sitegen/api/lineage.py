"""Where a column comes from and what it touches, from a project or from dbt's artifacts."""

from pathlib import Path
from typing import Any

from sitegen.api.options import Options
from sitegen.catalog.column_reports.openlineage import OpenLineageExport
from sitegen.catalog.column_reports.reports import ImpactReport, LineageReport, Reporter
from sitegen.catalog.column_reports.subjects import find_subject
from sitegen.errors import SitegenError
from sitegen.interpreter import tuned
from sitegen.lineage.project import trace_project
from sitegen.progress import Progress


@tuned()
def column_lineage(
    subject: str,
    options: Options = Options(),
    progress: Progress | None = None,
    *,
    from_artifacts: Path | None = None,
) -> LineageReport:
    """The inputs of `model.column`, or of each column of `model`, up to the sources."""
    reporter = _trace(options, progress, from_artifacts)
    return reporter.upstream(*find_subject(subject, reporter.facts, reporter.lineage))


@tuned()
def column_impact(
    subject: str,
    options: Options = Options(),
    progress: Progress | None = None,
    *,
    from_artifacts: Path | None = None,
) -> ImpactReport:
    """All that changing or dropping `model.column`, or the whole of `model`, would touch."""
    reporter = _trace(options, progress, from_artifacts)
    return reporter.impact(*find_subject(subject, reporter.facts, reporter.lineage))


@tuned()
def openlineage(
    model: str | None = None,
    options: Options = Options(),
    progress: Progress | None = None,
    *,
    from_artifacts: Path | None = None,
    namespace: str | None = None,
) -> list[dict[str, Any]]:
    """A dataset event for each model and snapshot, or for one. The namespace is by default the adapter's."""
    reporter = _trace(options, progress, from_artifacts)
    node_ids = list(reporter.lineage)
    if model:
        node_id, column = find_subject(model, reporter.facts, reporter.lineage)
        if column:
            raise SitegenError("An OpenLineage facet is about a whole model.", hint="Leave out the column.")
        node_ids = [node_id]
    return OpenLineageExport(reporter, namespace or reporter.facts.manifest.adapter_type).events(node_ids)


def _trace(options: Options, progress: Progress | None, from_artifacts: Path | None) -> Reporter:
    """Nothing is built. A project shares its cache of traces with `docs generate`."""
    if from_artifacts:
        from sitegen.manifest.dbt_reader import read_artifacts

        facts = read_artifacts(from_artifacts)
        return Reporter(facts, trace_project(facts))

    from sitegen.api.facts import gather_facts
    from sitegen.api.folders import target_folder
    from sitegen.api.tracing import Tracer
    from sitegen.api.workers import Workers
    from sitegen.project.settings.locate import find_project_root

    facts = gather_facts(options, build=False, progress=progress)
    built = facts.tables or {}
    if any(seed.unique_id not in built for seed in facts.manifest.of_type("seed")):
        from sitegen.api.offline import seed_tables

        facts.tables = seed_tables(options, facts.manifest) | built
    with Workers() as workers:
        tracer = Tracer(target_folder(find_project_root(options.project_dir), options), workers)
        return Reporter(facts, tracer.trace(facts))
