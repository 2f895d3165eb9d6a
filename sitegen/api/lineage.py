"""Where a column comes from and what it touches, from a project or from dbt's artifacts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sitegen.cache import Cache
from sitegen.catalog.column_reports.openlineage import OpenLineageExport
from sitegen.catalog.column_reports.reports import ImpactReport, LineageReport, Reporter
from sitegen.catalog.column_reports.subjects import find_subject
from sitegen.errors import SitegenError
from sitegen.interpreter import tuned
from sitegen.lineage.edges import ColumnRef
from sitegen.manifest.dbt_reader import read_artifacts
from sitegen.parallel import Workers
from sitegen.pipeline.engine.read_facts import read_facts
from sitegen.pipeline.options import Options
from sitegen.pipeline.paths import resolve_paths
from sitegen.pipeline.trace import Tracer
from sitegen.progress import Progress
from sitegen.site.text.catalog_words import with_english_reasons
from sitegen.site.text.phrase_words import said


@tuned()
def column_lineage(
    subject: str,
    options: Options = Options(),
    progress: Progress | None = None,
    *,
    from_artifacts: Path | Sequence[Path] | None = None,
) -> LineageReport:
    """The inputs of `model.column`, of each column of `model`, or of a metric, up to the sources."""
    reporter = _trace(options, progress, from_artifacts)
    found = find_subject(subject, reporter.facts, reporter.graph.lineage)
    if found.is_gone:
        raise SitegenError(f"{subject} is gone.", hint="`sitegen impact` lists what relied on it.")
    report = reporter.upstream(found.node, found.column)
    return replace(report, nodes=with_english_reasons(report.nodes))


@tuned()
def column_impact(
    subject: str,
    options: Options = Options(),
    progress: Progress | None = None,
    *,
    from_artifacts: Path | Sequence[Path] | None = None,
) -> ImpactReport:
    """All that changing or dropping `model.column`, or the whole of `model`, would touch."""
    reporter = _trace(options, progress, from_artifacts, with_tests=True)
    found = find_subject(subject, reporter.facts, reporter.graph.lineage)
    if found.is_gone and found.column:
        reporter = reporter.with_gone_columns(ColumnRef(found.node, found.column))
    report = reporter.impact(*found)
    return replace(report, nodes=with_english_reasons(report.nodes))


@tuned()
def openlineage(
    model: str | None = None,
    options: Options = Options(),
    progress: Progress | None = None,
    *,
    from_artifacts: Path | Sequence[Path] | None = None,
    namespace: str | None = None,
) -> list[dict[str, Any]]:
    """A dataset event for each model and snapshot, or for one. The namespace is by default the adapter's."""
    reporter = _trace(options, progress, from_artifacts)
    node_ids = list(reporter.lineage)
    if model:
        node_id, column, _ = find_subject(model, reporter.facts, reporter.lineage)
        if column:
            raise SitegenError("An OpenLineage facet is about a whole model.", hint="Leave out the column.")
        node_ids = [node_id]
    export = OpenLineageExport(reporter, namespace or reporter.facts.manifest.adapter_type)
    events: list[dict[str, Any]] = export.events(node_ids)
    for facet in (event["dataset"]["facets"]["columnLineage"] for event in events):
        if "partial" in facet:
            facet["partial"] = said(facet["partial"])
    return events


def _trace(
    options: Options,
    progress: Progress | None,
    from_artifacts: Path | Sequence[Path] | None,
    with_tests: bool = False,
) -> Reporter:
    """Nothing is built. A project shares its cache of traces with `docs generate`."""
    with Workers() as workers:
        if from_artifacts:
            folders = [Path(from_artifacts)] if isinstance(from_artifacts, str | Path) else from_artifacts
            facts, tracer = read_artifacts(*folders), Tracer(Cache(), workers)
        else:
            paths = resolve_paths(options)
            tracer = Tracer(paths.cache("lineage"), workers)
            facts = read_facts(paths, options, progress or Progress(), workers, tracer.trace_all)
        return (
            Reporter(facts, *tracer.trace_with_tests(facts)[:2])
            if with_tests
            else Reporter(facts, tracer.trace(facts))
        )
