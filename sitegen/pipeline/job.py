"""The whole job, from a project or dbt's artifacts to the site."""

from contextlib import ExitStack
from dataclasses import dataclass, field

from sitegen.catalog.descriptions import with_descriptions
from sitegen.catalog.entries import with_changes
from sitegen.interrupting import interrupted_by
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.manifest.nodes import REFABLE
from sitegen.parallel import Workers
from sitegen.pipeline.artifacts import write_lineage
from sitegen.pipeline.faults import faults_in, warn_of_faults
from sitegen.pipeline.find_facts import Found, from_artifacts, from_project
from sitegen.pipeline.history import save_history, with_shown_columns, with_this_look
from sitegen.pipeline.last_site import note_site, unchanged_site
from sitegen.pipeline.options import DocsRequest, Options
from sitegen.pipeline.outcome import Outcome
from sitegen.pipeline.outline import Outline, make_outline
from sitegen.pipeline.packages import install_missing
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.plan import Earlier, LastSave
from sitegen.pipeline.published_history import read_published_history
from sitegen.pipeline.review.site_additions import read_base, site_additions
from sitegen.pipeline.site_report import SiteReport
from sitegen.pipeline.trace import Tracer
from sitegen.pipeline.viewer import NOBODY, Viewer
from sitegen.pipeline.warm_up import warm_up_for_artifacts
from sitegen.pipeline.write_site import write_site
from sitegen.progress import Progress
from sitegen.site.language.messages import speaking
from sitegen.site.output import check_output
from sitegen.site.settings import read_settings, with_address


@dataclass(frozen=True)
class Generated:
    site: SiteReport
    facts: Facts
    outcome: Outcome  # of what this call ran
    parsed: ParsedProject | None = field(repr=False)  # None from dbt's artifacts
    outline: Outline | None = field(repr=False)  # None where the site was unchanged

    def succeeded(self, strict: bool = False) -> bool:
        """Failing tests and stale sources are the catalog's content, and count only when `strict`."""
        nodes, builds = self.facts.manifest.nodes, (*REFABLE, "operation", "function")
        if any(r.failed and nodes[r.unique_id].resource_type in builds for r in self.outcome.results):
            return False
        faulty = [key for key, node in nodes.items() if node.fault]
        held_back = Graph(self.facts.manifest).descendants(faulty) if faulty else set()
        if any(r.unique_id in held_back and nodes[r.unique_id].has_relation for r in self.outcome.results):
            return False
        if strict and faults_in(self.facts):
            return False
        return not strict or not self.site.summary.failures


def generate_site(
    paths: Paths,
    options: Options,
    request: DocsRequest,
    progress: Progress,
    workers: Workers,
    earlier: Earlier | None = None,
    viewer: Viewer = NOBODY,
) -> Generated:
    """`docs generate`. With `earlier`, `--watch` and `retry` run only what is left to do."""
    check_output(paths.site)
    settings = with_address(read_settings(paths.root, paths.asset_paths), request.history)
    if not request.artifacts:
        install_missing(paths, options, progress)
    # These are read first, since either may be the site or the artifacts that this run overwrites.
    published = read_published_history(request.history, paths, progress)
    base = read_base(paths, options, request, settings.pii_markers, progress, workers)
    tracer = Tracer(paths.cache("lineage"), workers)
    last_outline = earlier.outline if isinstance(earlier, LastSave) else None

    # The database closes, and the artifacts are written, while the site is made.
    with ExitStack() as finishing:
        if request.artifacts:
            warm_up_for_artifacts(workers, request.artifacts, settings)
            found = from_artifacts(paths, request.artifacts, published, progress)
        else:
            found = finishing.enter_context(
                from_project(paths, options, request, settings, published, earlier, tracer, progress, workers)
            )
        progress.stage("write the site")
        facts = with_this_look(found.facts, found.run, settings.history_days)
        if site := unchanged_site(found, facts, request, settings):
            save_history(found.journal, found.recorded, facts.history)
            return _reported(site, facts, found, None, progress)
        finishing.enter_context(found.writing_artifacts)
        if base and base.build:  # it may have to copy the database
            finishing.close()
        outline = make_outline(facts, settings.pii_markers, tracer, last_outline)
        viewer.show(outline, facts, Outcome(facts.manifest, found.run), settings, paths)
        with interrupted_by(viewer.check), speaking(settings.language):
            if (
                request.is_save
            ):  # the artifacts come first, so that a site which has been replaced is announced
                finishing.close()
            write_lineage(paths, outline.lineage)
            catalog = with_descriptions(outline.catalog, facts.manifest, outline.lineage)
            additions = site_additions(facts, outline, catalog, base, request, options)
            catalog = with_changes(catalog, additions.marks)
            site = write_site(catalog, outline.lineage, additions, settings, paths, workers)

    if outline is not last_outline:
        final = with_shown_columns(facts, catalog)
        save_history(found.journal, found.recorded, final.history)
        note_site(found, final, request, settings, outline.clock, site)
    return _reported(site, facts, found, outline, progress)


def _reported(
    site: SiteReport, facts: Facts, found: Found, outline: Outline | None, progress: Progress
) -> Generated:
    warn_of_faults(facts, progress, found.run.results)
    for warning in site.warnings:
        progress.warn(warning)
    return Generated(site, facts, Outcome(facts.manifest, found.run), found.parsed, outline)
