"""The whole job, from a project or dbt's artifacts to the site."""

from contextlib import ExitStack
from dataclasses import dataclass, field

from sitegen.catalog.assemble import make_catalog
from sitegen.catalog.entries import with_changes
from sitegen.manifest.nodes import REFABLE
from sitegen.manifest.results import Facts
from sitegen.parallel import Workers
from sitegen.pipeline.artifacts import read_dbt_artifacts, write_docs_artifacts, write_lineage
from sitegen.pipeline.engine.gather import gather_facts
from sitegen.pipeline.options import DocsRequest, Options
from sitegen.pipeline.outcome import Outcome
from sitegen.pipeline.packages import install_missing
from sitegen.pipeline.parse import ParsedProject, open_project, parse_project
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.plan import Earlier, check_request, make_plan
from sitegen.pipeline.review.site_additions import read_base, site_additions
from sitegen.pipeline.trace import trace_columns, with_sampled_tests
from sitegen.pipeline.warm_up import warm_up
from sitegen.pipeline.write_site import SiteReport, write_site
from sitegen.progress import Progress
from sitegen.site.output import check_output
from sitegen.site.settings import read_settings


@dataclass(frozen=True)
class Generated:
    site: SiteReport
    facts: Facts
    outcome: Outcome  # of what this call ran
    parsed: ParsedProject | None = field(repr=False)  # None from dbt's artifacts

    def succeeded(self, strict: bool = False) -> bool:
        """Failing tests and stale sources are the catalog's content, and count only when `strict`."""
        nodes, facts = self.facts.manifest.nodes, self.facts
        builds = (*REFABLE, "operation")
        if any(r.failed and nodes[r.unique_id].resource_type in builds for r in self.outcome.results):
            return False
        return not strict or not any(result and result.failed for result in map(facts.current_result, nodes))


def generate_site(
    paths: Paths,
    options: Options,
    request: DocsRequest,
    progress: Progress,
    workers: Workers,
    earlier: Earlier | None = None,
) -> Generated:
    """`docs generate`. With `earlier`, `--watch` and `retry` run only what is left to do."""
    # The request is checked before the build, and the base is read before the build can replace it.
    check_request(options, request)
    check_output(paths.site)
    settings = read_settings(paths.root, paths.asset_paths)
    if not request.artifacts:
        install_missing(paths, options, progress)
    base = read_base(paths, options, request, workers)

    with ExitStack() as database:  # it is slow to close, and closes while the site is made
        if request.artifacts:
            parsed, (facts, run) = None, read_dbt_artifacts(request.artifacts, progress)
        else:
            project = open_project(paths, options, templates=earlier.templates if earlier else None)
            parsed = parse_project(project, paths, options, "generate", progress, workers)
            plan = make_plan(parsed, request, earlier)
            warm_up(workers, parsed, settings)
            facts, run = database.enter_context(gather_facts(parsed, plan))
            write_docs_artifacts(parsed, plan, facts, run)

        progress.stage("write the site")
        lineage = trace_columns(facts, paths.cache("lineage"), workers)
        write_lineage(paths, lineage)
        catalog = make_catalog(facts, with_sampled_tests(facts, lineage))
        additions = site_additions(facts, lineage, catalog, base, request, options)
        site = write_site(
            with_changes(catalog, additions.marks), lineage, additions, settings, paths, workers
        )

    for warning in site.warnings:
        progress.warn(warning)
    return Generated(site, facts, Outcome(facts.manifest, run), parsed)
