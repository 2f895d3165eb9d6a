"""The rules of `docs check`. Each finding has its place in the project's files."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from pathlib import Path

from sitegen.catalog.broken_links import LinkUrls, broken_links
from sitegen.catalog.coverage import Coverage, Share, measure_coverage
from sitegen.catalog.entries import Catalog, ColumnEntry
from sitegen.catalog.source_locations import Place, SourceLocator
from sitegen.manifest.faults import LIMITS, Fault
from sitegen.manifest.nodes import Manifest
from sitegen.phrases import phrase

ResolveLinks = Callable[[str], LinkUrls]  # takes a description


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """The minimum percentages that pass."""

    model_docs: float = 0
    column_docs: float = 0
    model_tests: float = 0


@dataclass(frozen=True)
class CheckFinding:
    rule: str
    message: str
    place: Place


@dataclass(frozen=True)
class Measure:
    title: str
    share: Share
    minimum: float

    @property
    def passes(self) -> bool:
        return 100 * self.share.covered >= self.minimum * self.share.total


@dataclass(frozen=True)
class Checked:
    measures: list[Measure]
    findings: list[CheckFinding]
    unchecked: list[str]  # nodes with documented columns whose real columns are not known
    unsupported: list[CheckFinding] = field(default_factory=list)  # these are told, but fail nothing


def check_catalog(
    catalog: Catalog,
    manifest: Manifest,
    faults: list[Fault],
    root: Path | None,
    minimum: Thresholds,
    urls_in: ResolveLinks,
) -> Checked:
    """Apply every rule. A gap in coverage is a finding only if its threshold is missed."""
    coverage, places = measure_coverage(catalog), SourceLocator(manifest, root)
    gaps = {
        Measure(phrase("models_described"), coverage.models_described, minimum.model_docs): _undescribed(
            coverage, places
        ),
        Measure(phrase("columns_described"), coverage.columns_described, minimum.column_docs): _bare_columns(
            catalog, places
        ),
        Measure(phrase("models_tested"), coverage.models_tested, minimum.model_tests): _untested(
            coverage, places
        ),
    }
    findings = [finding for measure, found in gaps.items() if not measure.passes for finding in found]
    findings += [*_missing_columns(coverage, places), *_broken_links(catalog, places, urls_in)]
    findings += [_unreadable(fault) for fault in faults if fault.kind not in LIMITS]
    unchecked = [
        entry.name
        for entry in catalog.shown("model", "source", "seed", "snapshot")
        if entry.package == catalog.project and manifest.nodes[entry.id].columns
        if not entry.exists and entry.lineage_status != "traced"
    ]
    unsupported = [_unreadable(fault) for fault in faults if fault.kind in LIMITS]
    findings = sorted(dict.fromkeys(findings), key=lambda finding: finding.place)
    return Checked(list(gaps), findings, unchecked, unsupported)


def _unreadable(fault: Fault) -> CheckFinding:
    return CheckFinding("unreadable", fault.cause, Place(fault.path or "", fault.line or 0))


def _undescribed(coverage: Coverage, places: SourceLocator) -> Iterator[CheckFinding]:
    for model in coverage.undocumented:
        yield CheckFinding(
            "model-docs", phrase("model_undescribed", model=model.name), places.of_node(model.id)
        )


def _untested(coverage: Coverage, places: SourceLocator) -> Iterator[CheckFinding]:
    for model in coverage.untested:
        yield CheckFinding(
            "model-tests", phrase("model_untested", model=model.name), places.of_node(model.id)
        )


def _bare_columns(catalog: Catalog, places: SourceLocator) -> Iterator[CheckFinding]:
    models = catalog.shown("model")
    for model in [model for model in models if model.package == catalog.project] or models:
        for column in model.columns:
            if not column.missing and not column.description.strip():
                message = phrase("column_undescribed", model=model.name, column=column.name)
                yield CheckFinding("column-docs", message, places.of_column(model.id, column.name))


def _missing_columns(coverage: Coverage, places: SourceLocator) -> Iterator[CheckFinding]:
    for entry, column in coverage.missing_columns:
        if re.search(r"\(.*\)|\|\|", column.name) and not column.description:
            continue  # an expression, listed as a column only so that it can be tested
        message = phrase("column_missing", model=entry.name, column=column.name)
        if meant := _meant(column.name, [other for other in entry.columns if not other.missing]):
            message += phrase("column_meant", name=meant)
        yield CheckFinding("missing-column", message, places.of_column(entry.id, column.name))


def _meant(name: str, columns: list[ColumnEntry]) -> str | None:
    """Return the column that lineage shows to be this one renamed, or else one that it misspells."""
    renamed = (
        column.name
        for column in columns
        if column.kind == "rename" and all(source.column.lower() == name.lower() for source in column.inputs)
        if column.inputs
    )
    return next(renamed, None) or next((each.name for each in columns if _is_misspelt(name, each.name)), None)


def _is_misspelt(written: str, real: str) -> bool:
    """Another word or number, as in `net_revenue` and `gross_revenue`, makes another column."""
    first, second = (re.findall(r"[^\W_\d]+|\d+", name.lower()) for name in (written, real))
    return "".join(first) == "".join(second) or (
        len(first) == len(second)
        and all(
            a == b or (a[0] == b[0] and not a.isdigit() and SequenceMatcher(None, a, b).ratio() >= 0.75)
            for a, b in zip(first, second, strict=True)
        )
    )


def _broken_links(catalog: Catalog, places: SourceLocator, urls_in: ResolveLinks) -> Iterator[CheckFinding]:
    for description, node_id, column in _descriptions(catalog):
        for target in broken_links(urls_in(description)):
            message = phrase("broken_link", target=target)
            yield CheckFinding("broken-link", message, places.of_text(target, description, node_id, column))


def _descriptions(catalog: Catalog) -> Iterator[tuple[str, str, str]]:
    """Yield each of the project's own descriptions, with the id and column that it describes."""
    yield catalog.overview, "", ""
    for entry in catalog.shown():
        if entry.package == catalog.project:
            yield entry.description, entry.id, ""
            yield from ((c.description, entry.id, c.name) for c in entry.columns if c.inherited_from is None)
            yield from ((test.description, test.id, "") for test in entry.tests)
    for macro in catalog.macros.values():
        if macro.package == catalog.project:
            yield macro.description, macro.id, ""
            yield from ((argument.description, macro.id, "") for argument in macro.arguments)
