"""The pages about the project as a whole, and those of its macros."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from sitegen.catalog.coverage import Coverage, Share, measure_coverage
from sitegen.catalog.entries import WORST_FIRST, Catalog, Entry, Problem, Reach, ResultEntry, Status, Test
from sitegen.site.drawing import charts
from sitegen.site.links import Link, Links
from sitegen.site.pages import erd, overview
from sitegen.site.pages.local_links import LocalLinks
from sitegen.site.pages.page import Page, paginated
from sitegen.site.text.markdown import summary
from sitegen.site.urls import listing_url

PROBLEMS_AT_HOME = 12
RANKED = 100  # rows of each list on the Coverage page
_TIMELINES, _SLOWEST, _CALLERS = 3, 15, 300


class ProblemRow(Struct, gc=False):
    problem: Problem
    link: Link | None
    outcome: ResultEntry | None
    age: float | None
    owner: str
    reach: Reach
    exposures: list[Link]


class TestRow(Struct, gc=False):
    id: str
    title: str
    subjects: list[Link]
    outcome: ResultEntry
    whole: Test | None  # set for a test of no node, which has no other page


class RunRow(Struct, gc=False):
    command: str
    started_at: float
    seconds: float | None
    counts: dict[Status, int]
    timeline: charts.Timeline | None
    trial: bool


def report_pages(catalog: Catalog, links: Links, local: LocalLinks) -> Iterator[Page]:
    coverage = measure_coverage(catalog)
    problems = _problem_rows(catalog, links)
    yield _home(catalog, coverage, problems, links, local)
    yield Page("404.html", "404.html")
    yield Page("lineage.html", "lineage.html")
    values = {"total": len(problems), "from_trial": catalog.from_trial}
    yield from paginated("problems.html", "problems.html", problems, values)
    yield from _tests(catalog, links)
    yield _runs(catalog, links)
    yield from _coverage(coverage, links)
    keys = catalog.relationships
    yield from paginated(
        "erd.html", "erd.html", erd.clusters(keys, catalog.entries, links), {"total": len(keys)}, 10
    )
    yield from _macros(catalog, links, local)


def _shares(coverage: Coverage) -> list[tuple[str, Share]]:
    return [
        ("Models described", coverage.models_described),
        ("Columns described", coverage.columns_described),
        ("Models tested", coverage.models_tested),
        ("Models fully traced", coverage.models_traced),
    ]


def _test_counts(catalog: Catalog) -> dict[Status, int]:
    return dict(Counter(test.outcome.status for test in catalog.tests))


def _home(
    catalog: Catalog, coverage: Coverage, problems: list[ProblemRow], links: Links, local: LocalLinks
) -> Page:
    shown = catalog.shown()
    sources = [entry.freshness for entry in shown if entry.type == "source"]
    outcomes = [test.outcome for test in catalog.tests] + [each.outcome for each in sources if each]
    builds = [entry.build for entry in shown if entry.build]
    times = [outcome.at for outcome in outcomes if outcome.at and outcome.status == "pass"]
    values = {
        "generated_at": catalog.generated_at,
        "adapter": catalog.adapter,
        "warehouse_read": catalog.warehouse_read,
        "from_trial": catalog.from_trial,
        "builds": dict(Counter(outcome.status for outcome in builds)),
        "tests": _test_counts(catalog),
        "sources": dict(Counter(each.outcome.status if each else "untested" for each in sources)),
        "checks": len(outcomes),
        "passed": sum(outcome.status == "pass" for outcome in outcomes),
        "unknown": sum(outcome.status in ("skipped", "outdated", "not_run") for outcome in outcomes),
        "unbuilt": sum(
            entry.build.status in ("skipped", "outdated") or entry.exists is False
            for entry in shown
            if entry.build
        ),
        "oldest_pass": min(times, default=None),
        "problems": problems[:PROBLEMS_AT_HOME],
        "failing": sum(row.problem.status != "warn" for row in problems),
        "warnings": sum(row.problem.status == "warn" for row in problems),
        "overview": catalog.overview,
        "text_links": local.resolve([catalog.overview]),
        "shares": _shares(coverage),
        "diagrams": overview.overviews(catalog.entries, links, catalog.project),
    }
    return Page("index.html", "home.html", values)


def _problem_rows(catalog: Catalog, links: Links) -> list[ProblemRow]:
    outcomes = {test.id: test.outcome for test in catalog.tests}
    rows = []
    for problem in catalog.problems:
        entry = catalog.entries.get(problem.node)
        row = ProblemRow(problem, None, outcomes.get(problem.test), None, "", Reach(), [])
        if entry:
            row.link, row.owner, row.reach = links[entry.id], entry.owner, entry.reach
            row.exposures = [links[key] for key in entry.reach.first_exposures]
            if problem.kind == "build":
                row.outcome = entry.build
            elif problem.kind == "freshness" and entry.freshness:
                row.outcome, row.age = entry.freshness.outcome, entry.freshness.age
        rows.append(row)
    return rows


def _tests(catalog: Catalog, links: Links) -> Iterator[Page]:
    rows = [
        TestRow(
            test.id,
            test.title,
            [links[key] for key in test.nodes],
            test.outcome,
            None if test.nodes else test,
        )
        for test in catalog.tests
    ]
    rows.sort(
        key=lambda row: (WORST_FIRST.index(row.outcome.status), [s.name for s in row.subjects], row.title)
    )
    values = {"counts": _test_counts(catalog), "total": len(rows), "from_trial": catalog.from_trial}
    return paginated("tests.html", "tests.html", rows, values)


def _runs(catalog: Catalog, links: Links) -> Page:
    timed = [(entry.build.seconds, entry) for entry in catalog.shown() if entry.build and entry.build.seconds]
    timed.sort(key=lambda pair: (-pair[0], pair[1].id))
    biggest = sorted(catalog.runs, key=lambda run: len(run.steps), reverse=True)[:1]
    drawn = [*catalog.runs[: _TIMELINES - 1], *biggest]
    runs = [
        RunRow(
            run.command,
            run.started_at,
            run.seconds,
            run.counts,
            charts.timeline(run, links) if run.steps and any(run is other for other in drawn) else None,
            run.trial,
        )
        for run in catalog.runs
    ]
    slowest = [(links[entry.id], seconds) for seconds, entry in timed[:_SLOWEST]]
    return Page("runs.html", "runs.html", {"runs": runs, "slowest": slowest})


def _coverage(coverage: Coverage, links: Links) -> Iterator[Page]:
    """Paginate all the lists together, so that the first page has the top of each."""

    def ranked(entries: list[Entry]) -> list[object]:
        return [(links[entry.id], entry.reach, entry.owner) for entry in entries]

    lists: dict[str, list[object]] = {
        "undocumented": ranked(coverage.undocumented),
        "untested": ranked(coverage.untested),
        "undescribed": [(links[entry.id], entry.reach, share) for entry, share in coverage.undescribed],
        "missing": [(links[e.id], column.name, e.properties_path) for e, column in coverage.missing_columns],
        "mistyped": [(links[e.id], c.name, c.declared_type, c.type) for e, c in coverage.type_disagreements],
        "untraced": [(links[e.id], e.lineage_status, e.lineage_reason) for e in coverage.untraced],
    }
    totals = {name: len(rows) for name, rows in lists.items()}
    starts = range(0, max(totals.values()), RANKED)
    slices = [{name: rows[start : start + RANKED] for name, rows in lists.items()} for start in starts or [0]]
    return paginated(
        "coverage.html", "coverage.html", slices, {"shares": _shares(coverage), "totals": totals}, 1
    )


def _macros(catalog: Catalog, links: Links, local: LocalLinks) -> Iterator[Page]:
    macros = sorted(catalog.macros.values(), key=lambda m: (m.package != catalog.project, m.package, m.name))
    for macro in macros:
        values = {
            "macro": macro,
            "used_by": sorted((links[key] for key in macro.used_by), key=lambda link: link.name)[:_CALLERS],
            "code_links": {f"macro:{links[key].name}": links[key].url for key in macro.calls},
            "text_links": local.resolve([macro.description, *(each.description for each in macro.arguments)]),
        }
        yield Page(links[macro.id].url, "macro.html", values)
    if macros:
        rows = [(links[m.id], m.package, summary(m.description), len(m.used_by)) for m in macros]
        yield from paginated(listing_url("macros"), "macros.html", rows, {"total": len(rows)})
