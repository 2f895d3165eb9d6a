"""`docs check`: whether the documentation is complete enough, and true."""

from pathlib import Path

from sitegen.api.folders import target_folder
from sitegen.api.options import Options
from sitegen.api.review import tracing
from sitegen.catalog.assemble import make_catalog
from sitegen.catalog.docs_check import Checked, Thresholds, check_catalog
from sitegen.interpreter import tuned
from sitegen.manifest.dbt_reader import read_artifacts
from sitegen.manifest.dbt_reader.tables import read_tables
from sitegen.manifest.results import Facts
from sitegen.progress import Progress
from sitegen.project.settings.locate import find_project_root
from sitegen.site.pages.local_links import LocalLinks
from sitegen.site.urls import node_urls


@tuned()
def check(
    options: Options,
    minimum: Thresholds | None = None,
    progress: Progress | None = None,
    *,
    from_artifacts: Path | None = None,
) -> Checked:
    """Writes nothing and opens no database."""
    root = checked_root(options, from_artifacts)
    facts = (
        read_artifacts(from_artifacts) if from_artifacts else _facts(root, options, progress or Progress())
    )
    with tracing() as (tracer, _):
        lineage = tracer.trace(facts)
    catalog = make_catalog(facts, lineage)
    links = LocalLinks(node_urls(catalog), catalog.entries, root)
    return check_catalog(catalog, facts.manifest, root, minimum or Thresholds(), links.broken_in)


def checked_root(options: Options, from_artifacts: Path | None) -> Path:
    """The folder that findings' paths start at. Artifacts need no project, but give lines only with one."""
    if from_artifacts is None or options.project_dir:
        return find_project_root(options.project_dir)
    holder = from_artifacts.resolve().parent
    return holder if (holder / "dbt_project.yml").is_file() else Path.cwd()


def _facts(root: Path, options: Options, progress: Progress) -> Facts:
    """Only a warehouse knows the columns of sources, so they come from the last catalog, if there is one."""
    from sitegen.api.offline import offline_facts, with_packages

    with with_packages(options, progress) as complete:
        facts = offline_facts(complete)
    if (catalog := target_folder(root, options) / "catalog.json").is_file():
        tables, _ = read_tables(catalog)
        sources = (source.unique_id for source in facts.manifest.of_type("source"))
        facts.tables = {key: tables[key] for key in sources if key in tables} | (facts.tables or {})
    return facts
