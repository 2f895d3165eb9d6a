"""`--data`: from a comparison of two projects' text to one of their rows."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

import msgspec

from sitegen.cache import Cache
from sitegen.catalog.data_diff.causes import Edit
from sitegen.catalog.data_diff.measured import Measurements
from sitegen.catalog.data_diff.published import Privacy
from sitegen.catalog.data_diff.report import DataReport
from sitegen.catalog.data_diff.settling import Settling
from sitegen.catalog.diff.head import Head
from sitegen.parallel import Workers
from sitegen.pipeline.options import DataRequest, Options
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.review.compare import Comparer, Comparison, ReadSides
from sitegen.pipeline.review.data_measuring import Measurer
from sitegen.pipeline.review.data_scope import Scope
from sitegen.pipeline.review.data_sides import TRIALS, parsed_sides, refuse_what_cannot_be_compared
from sitegen.pipeline.review.find_base import Base, find_base
from sitegen.pipeline.trace import Tracer
from sitegen.progress import Progress
from sitegen.site.settings import read_settings


@dataclass(frozen=True)
class DataFound:
    """It no longer needs the databases."""

    scope: Scope
    measurements: Measurements | None  # None if no model or test can have changed
    request: DataRequest
    pii_markers: Sequence[str]
    workers: Workers

    def settled(self, comparison: Comparison) -> Comparison:
        summary, found = DataReport(against=self.request.against or ""), self.measurements
        if found is None:
            return comparison._replace(report=msgspec.structs.replace(comparison.report, data=summary))
        summary.skipped = len(self.scope.below_edits() - found.models.keys())
        summary.unverified, summary.failed_hooks = len(found.unverified), found.failed_hooks
        tracer = Tracer(Cache(), self.workers)
        old, new = (Privacy(facts, tracer.trace(facts), self.pii_markers) for facts in (found.old, found.new))
        settling = Settling(comparison.report, Head(comparison.head), found, self.scope.former_ids)
        return comparison._replace(report=settling.report(self.scope.spread, (old, new), summary))


def read_with_data(
    paths: Paths,
    options: Options,
    label: str | None,
    request: DataRequest,
    progress: Progress,
    workers: Workers,
) -> tuple[ReadSides, Comparison, DataFound]:
    """The caller holds the project's lock. Without a base's `label`, every relation is compared."""
    base, markers = find_base(label, options) if label else None, read_settings(paths.root).pii_markers
    refuse_what_cannot_be_compared(paths, options, base, request.against)
    comparer = Comparer(base or Base(request.against or ""), progress, workers, markers, describes_all=True)
    read = comparer.read_working_tree(paths, options) if base else comparer.read_alone(paths, options)
    comparison = read.compared()
    with ExitStack() as stack:
        old, new, env_file = stack.enter_context(
            parsed_sides(paths, options, base, request.against, progress)
        )
        scope = Scope(read.sides, comparison.report, old.manifest, new.manifest, not request.against)
        warehouse, trials, measurements = new.project.warehouse, None, None
        if scope.suspects() or scope.tests(set()):
            if warehouse.is_local:
                trials = warehouse.side_by_side(paths.trial(TRIALS), new.invocation.started_at)
                stack.enter_context(closing(trials))
            measurer = Measurer(
                old, new, env_file, scope, trials, not request.against, request.samples, progress
            )
            measurements = _measure(measurer, scope)
    return read, comparison, DataFound(scope, measurements, request, markers, workers)


def _measure(measurer: Measurer, scope: Scope) -> Measurements:
    """Once, unless the data shows that something which was taken on trust does not hold."""
    models = scope.suspects()
    found = measurer.measure(models)
    if measurer.builds and found.unverified and _unbuilt(found):
        # A stored parent that other code built may be why.
        distrustful = replace(measurer, trusts_stored=False)
        if _unbuilt(second := distrustful.measure(models)) <= _unbuilt(found):
            measurer, found = distrustful, second
    while more := scope.suspects(_differences(found)) - models:
        models |= more
        found = measurer.measure(models)
    return found


def _unbuilt(found: Measurements) -> int:
    errors = sum(result.status == "error" for result, _ in found.failing_tests)
    return errors + sum(not each.is_built for each in found.models.values())


def _differences(found: Measurements) -> list[Edit]:
    """Every difference that was seen, as if it were an edit, so that all which reads it is compared."""
    edits = []
    for key, diff in found.diffs.items():
        edits += [Edit(key)] * (diff.has_other_rows or diff.is_reshaped)
        edits += [Edit(key, c.name.lower()) for c in diff.columns if c.differs or c.old_type != c.new_type]
        edits += [Edit(key, name.lower()) for name in diff.removed_columns]
    return edits + [
        Edit(key) for key, each in found.models.items() if each.status == "unstable" and not each.diff
    ]
