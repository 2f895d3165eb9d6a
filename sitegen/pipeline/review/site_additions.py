"""What a site gets beyond the catalog: a baseline and a history for later runs, and a Changes page."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import msgspec

from sitegen.cache import Cache
from sitegen.catalog.assemble import Assembled
from sitegen.catalog.diff.baseline import BASELINE_FILE, Baseline, Origin
from sitegen.catalog.diff.published import published_baseline
from sitegen.catalog.diff.states import StateMaker, errors_in
from sitegen.catalog.entries import Catalog
from sitegen.manifest.facts import Facts
from sitegen.manifest.history.records import HISTORY_FILE, encode_history
from sitegen.parallel import Workers
from sitegen.pipeline.options import DataRequest, DocsRequest, Options
from sitegen.pipeline.outline import Outline
from sitegen.pipeline.paths import Paths
from sitegen.progress import Progress
from sitegen.site.pages.page import Additions
from sitegen.site.text.catalog_words import with_english_reasons

# The code that compares is imported only with --base.
if TYPE_CHECKING:
    from sitegen.pipeline.review.compare import ReadSides
    from sitegen.pipeline.review.data_diff import DataFound


@dataclass(frozen=True)
class ReadBase:
    label: str
    baseline: Baseline
    project: tuple[Paths, Options] | None
    # A commit is compared with an offline compile of the working tree, and not with what was built. Only then
    # is every difference an edit, and not another warehouse or hour.
    sides: "ReadSides | None" = None
    data: "DataFound | None" = None
    build: Callable[[Collection[str]], dict[str, bool]] | None = None  # runs some of a commit's nodes


def read_base(
    paths: Paths,
    options: Options,
    request: DocsRequest,
    pii_markers: Sequence[str],
    progress: Progress,
    workers: Workers,
) -> ReadBase | None:
    data = DataRequest.of(request.data, request.against, request.samples)
    if not (data or request.base):
        return None
    from sitegen.pipeline.review.base_build import errors_at_base
    from sitegen.pipeline.review.compare import Comparer
    from sitegen.pipeline.review.find_base import Base, find_base

    base = find_base(request.base, options) if request.base else Base("")
    may_build = base.commit and request.build is not False and not options.offline
    build = partial(errors_at_base, base, paths, options, progress) if may_build else None
    if data:
        from sitegen.pipeline.review.data_diff import read_with_data

        read, _, found = read_with_data(paths, options, request.base, data, progress, workers)
        return ReadBase(read.label, read.sides.base, None, read, found, build)
    comparer = Comparer(base, Progress(), workers, pii_markers)
    if base.commit and not request.artifacts:
        read = comparer.read_working_tree(paths, options)
        return ReadBase(base.label, read.sides.base, None, read, build=build)
    return ReadBase(
        base.label, comparer.baseline(options, Cache()), None if request.artifacts else (paths, options)
    )


def site_additions(
    facts: Facts,
    outline: Outline,
    catalog: Catalog,
    base: ReadBase | None,
    request: DocsRequest,
    options: Options,
) -> Additions:
    origin: Origin = "artifacts" if request.artifacts else "warehouse"
    head = StateMaker(facts, outline.lineage, Assembled(catalog, outline.guard), origin)
    additions = _changes_page(base, head) if base else Additions()
    additions.files[BASELINE_FILE] = lambda: _encoded(published_baseline(head, options.target))
    additions.files[HISTORY_FILE] = lambda: encode_history(catalog.history)
    return additions


def _encoded(baseline: Baseline) -> bytes:
    return msgspec.json.encode(msgspec.structs.replace(baseline, nodes=with_english_reasons(baseline.nodes)))


def _changes_page(base: ReadBase, head: StateMaker) -> Additions:
    from sitegen.catalog.diff.builds import Built
    from sitegen.catalog.diff.compare import Sides
    from sitegen.pipeline.review.binding import Surroundings
    from sitegen.pipeline.review.compare import ReadSides
    from sitegen.site.changes import change_additions

    read = base.sides or ReadSides(
        base.label, Sides(base.baseline, None, head), Surroundings(project=base.project)
    )
    suspects = read.at_or_below_edits(errors_in(head.catalog))
    built = Built(head.catalog, base.build(suspects) if base.build and suspects else {})
    comparison = read.compared(head.facts, built)
    comparison = base.data.settled(comparison) if base.data else comparison
    return change_additions(comparison.report, base.baseline, comparison.head.catalog, head.catalog)
