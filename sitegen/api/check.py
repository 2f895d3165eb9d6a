"""`docs check`: whether the documentation is complete enough, and true."""

from dataclasses import replace
from pathlib import Path

from sitegen.catalog.assemble import make_catalog
from sitegen.catalog.docs_check import Checked, Thresholds, check_catalog
from sitegen.interpreter import tuned
from sitegen.manifest.dbt_reader import read_artifacts
from sitegen.parallel import Workers
from sitegen.pipeline.faults import located_faults
from sitegen.pipeline.last_seen import last_seen_tables
from sitegen.pipeline.offline import offline_facts, parse_offline
from sitegen.pipeline.options import Options
from sitegen.pipeline.packages import with_packages
from sitegen.pipeline.paths import paths_for_artifacts, resolve_paths
from sitegen.pipeline.trace import Tracer
from sitegen.progress import Progress
from sitegen.project.settings.locate import PROJECT_FILE, find_project_root
from sitegen.site.assets import Assets
from sitegen.site.pages.local_links import LocalLinks
from sitegen.site.text.phrase_words import said
from sitegen.site.urls import node_urls


def check(
    options: Options,
    minimum: Thresholds | None = None,
    progress: Progress | None = None,
    *,
    from_artifacts: Path | None = None,
) -> Checked:
    """Writes only caches, and opens no database."""
    return in_words(coded_check(options, minimum or Thresholds(), progress or Progress(), from_artifacts))


def in_words(checked: Checked) -> Checked:
    return replace(
        checked,
        measures=[replace(each, title=said(each.title)) for each in checked.measures],
        findings=[replace(each, message=said(each.message)) for each in checked.findings],
    )


@tuned()
def coded_check(
    options: Options, minimum: Thresholds, progress: Progress, from_artifacts: Path | None
) -> Checked:
    if from_artifacts:
        paths = paths_for_artifacts(replace(options, project_dir=checked_root(options, from_artifacts)))
        facts = read_artifacts(from_artifacts)
    else:
        paths = resolve_paths(options)
        with with_packages(paths, options, progress) as complete:
            parsed = parse_offline(paths, complete)
            facts = offline_facts(parsed, last_seen_tables(paths, parsed.manifest))
    with Workers() as workers:
        catalog = make_catalog(facts, Tracer(paths.cache_if_kept("check-lineage"), workers).trace(facts))
    links = LocalLinks(node_urls(catalog), catalog.entries, Assets(paths.root, paths.asset_paths))
    return check_catalog(catalog, facts.manifest, located_faults(facts), paths.root, minimum, links.urls_in)


def checked_root(options: Options, from_artifacts: Path | None) -> Path:
    """The folder that findings' paths start at. Artifacts need no project, but give lines only with one."""
    if from_artifacts is None or options.project_dir:
        return find_project_root(options.project_dir)
    holder = from_artifacts.resolve().parent
    return holder if (holder / PROJECT_FILE).is_file() else Path.cwd()
