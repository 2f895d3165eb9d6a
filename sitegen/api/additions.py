"""What a site gets beyond the catalog: a baseline for later comparisons, and a Changes page."""

import msgspec

from sitegen.api.options import Options
from sitegen.api.render import Extend
from sitegen.catalog.diff.baseline import BASELINE_FILE, Origin
from sitegen.catalog.diff.states import StateMaker
from sitegen.catalog.entries import Catalog
from sitegen.lineage.edges import NodeLineage
from sitegen.manifest.results import Facts
from sitegen.site.pages.page import Additions


def site_additions(options: Options, base: str | None, from_artifacts: bool = False) -> Extend:
    """Call it before building: the base is read at once, since the build may replace it."""
    origin: Origin = "artifacts" if from_artifacts else "warehouse"
    changes = None
    if base:
        from sitegen.api.review import changes_since

        changes = changes_since(base, options, from_artifacts)

    def extend(facts: Facts, lineage: dict[str, NodeLineage], catalog: Catalog) -> Additions:
        head = StateMaker(facts, lineage, catalog, origin)
        additions = changes(head) if changes else Additions()
        additions.files[BASELINE_FILE] = lambda: msgspec.json.encode(head.for_a_site(options.target))
        return additions

    return extend
