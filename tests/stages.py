"""The pipeline's stages one at a time, for tests that look at or change what passes between them."""

from sitegen.catalog.assemble import make_catalog
from sitegen.parallel import Workers
from sitegen.pipeline import packages
from sitegen.pipeline.artifacts import write_lineage
from sitegen.pipeline.engine.gather import gather_facts
from sitegen.pipeline.options import DocsRequest, Options
from sitegen.pipeline.parse import parse_for
from sitegen.pipeline.paths import paths_for_artifacts, resolve_paths
from sitegen.pipeline.plan import make_plan
from sitegen.pipeline.trace import trace_columns
from sitegen.pipeline.write_site import write_site
from sitegen.progress import Progress
from sitegen.site.pages.page import Additions
from sitegen.site.settings import read_settings


def install_missing(options):
    return packages.install_missing(resolve_paths(options), options, Progress())


def parsed_project(options, progress=None):
    return parse_for("generate", resolve_paths(options), options, progress)


def read_facts(options, progress=None):
    """As `docs generate --no-build` finds them."""
    parsed = parsed_project(options, progress)
    with gather_facts(parsed, make_plan(parsed, DocsRequest(build=False))) as (facts, _):
        return facts


def render_site(facts, target, root=None, workers=None):
    paths, workers = (
        paths_for_artifacts(Options(project_dir=root or target, target_path=target)),
        workers or Workers(0),
    )
    lineage = trace_columns(facts, paths.cache("lineage"), workers)
    write_lineage(paths, lineage)
    return write_site(
        make_catalog(facts, lineage), lineage, Additions(), read_settings(paths.root, []), paths, workers
    )
