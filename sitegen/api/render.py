"""Facts to a site: trace the columns, make the Catalog, write the pages."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from sitegen.api.site_writer import SiteWriter
from sitegen.api.tracing import Tracer
from sitegen.api.workers import Workers
from sitegen.catalog.assemble import make_catalog
from sitegen.catalog.entries import Catalog
from sitegen.files import write_atomically
from sitegen.lineage.edges import NodeLineage, encode_lineage
from sitegen.lineage.project import trace_tests
from sitegen.manifest.results import Facts
from sitegen.site.output import check_output
from sitegen.site.pages.page import Additions
from sitegen.site.plan import plan_site
from sitegen.site.settings import read_settings

Extend = Callable[[Facts, dict[str, NodeLineage], Catalog], Additions]


@dataclass(frozen=True, kw_only=True)
class SiteReport:
    folder: Path
    pages: int
    rendered: int  # the other pages had not changed
    catalog: Catalog
    lineage: dict[str, NodeLineage]
    warnings: list[str]


def render_site(
    facts: Facts,
    *,
    project_root: Path | None,
    target_dir: Path,
    output: Path | None = None,
    extend: Extend | None = None,
    workers: Workers | None = None,
    tracer: Tracer | None = None,
) -> SiteReport:
    """Writes `lineage.json` in `target_dir`, and the site in `output` or else `target_dir/site`.

    `project_root` is where `sitegen.yml` and assets are found. Pass `workers`, and a `tracer` that uses them,
    to share them with earlier work.
    """
    folder = output or target_dir / "site"
    check_output(folder)
    settings = read_settings(project_root)
    with ExitStack() as stack:
        workers = workers or stack.enter_context(Workers())
        writer = SiteWriter(settings, target_dir, workers)
        lineage = (tracer or Tracer(target_dir, workers)).trace(facts)
        writer.prepare()
        write_atomically(target_dir / "lineage.json", encode_lineage(lineage))
        sampled = trace_tests(facts, lineage, facts.samples) if facts.samples else {}
        catalog = make_catalog(facts, lineage | sampled)
        additions = extend(facts, lineage, catalog) if extend else Additions()
        for node_id in additions.marks.keys() & catalog.entries.keys():
            catalog.entries[node_id].change = additions.marks[node_id]
        plan, rendered = writer.write(
            catalog, lambda: plan_site(catalog, settings, project_root, additions), folder
        )
    return SiteReport(
        folder=folder,
        pages=len(plan.nodes) + len(plan.pages),
        rendered=rendered,
        catalog=catalog,
        lineage=lineage,
        warnings=plan.warnings,
    )
