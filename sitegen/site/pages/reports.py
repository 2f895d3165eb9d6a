"""The pages about the project as a whole, and those of its macros."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct, structs

from sitegen.catalog.coverage import Coverage, Share, measure_coverage
from sitegen.catalog.entries import WORST_FIRST, Catalog, Entry, ResultEntry, Status, Test
from sitegen.site.drawing import charts
from sitegen.site.language.messages import _
from sitegen.site.links import Link, Links
from sitegen.site.pages import erd, overview
from sitegen.site.pages.code_links import macro_links
from sitegen.site.pages.local_links import LocalLinks
from sitegen.site.pages.news import news_view
from sitegen.site.pages.page import BriefRow, Page, paginated
from sitegen.site.pages.personal_data import personal_data_pages
from sitegen.site.pages.problems import ProblemRow, fold_by_source, problem_rows
from sitegen.site.text.ageing import ageing_of_result
from sitegen.site.text.catalog_words import test_title
from sitegen.site.text.markdown import summary
from sitegen.site.text.status_words import failures
from sitegen.site.urls import anchor_of_test, listing_url

PROBLEMS_AT_HOME, _FLAKY_AT_HOME = 12, 6
_UNREAD_AT_HOME = 5
RANKED = 100  # rows of each list on the Coverage page
_TIMELINES, _SLOWEST, _CALLERS = 3, 15, 300


class TestRow(Struct, gc=False):
    id: str
    title: str
    subjects: list[Link]
    outcome: ResultEntry
    whole: Test | None  # set for a test of no node, which has no other page
    name: str  # as the terminal prints it; empty where the title is the name, or the name is withheld
    is_unit_test: bool
    found: str  # "2 repeated values"


class RunRow(Struct, gc=False):
    command: str
    started_at: float
    seconds: float | None
    counts: dict[Status, int]
    timeline: charts.Timeline | None
    trial: bool
    damaged: bool


def report_pages(catalog: Catalog, links: Links, local: LocalLinks) -> Iterator[Page]:
    coverage = measure_coverage(catalog)
    problems = problem_rows(catalog, links)
    as_of = {"as_of": catalog.totals.newest_result}
    yield _home(catalog, coverage, problems, links, local)
    yield Page("404.html", "404.html")
    yield Page("lineage.html", "lineage.html", as_of)
    values = {"total": len(problems), "from_trial": catalog.from_trial, **as_of}
    yield from paginated("problems.html", "problems.html", problems, values)
    yield from _tests(catalog, links)
    yield _runs(catalog, links)
    yield from _coverage(coverage, links)
    keys = catalog.relationships
    yield from paginated(
        "erd.html", "erd.html", erd.clusters(keys, catalog.entries, links), {"total": len(keys), **as_of}, 10
    )
    yield from personal_data_pages(catalog, links)
    yield from _macros(catalog, links, local)


def _shares(coverage: Coverage) -> list[tuple[str, Share]]:
    return [
        (_("Models described"), coverage.models_described),
        (_("Columns described"), coverage.columns_described),
        (_("Models tested"), coverage.models_tested),
        (_("Models fully traced"), coverage.models_traced),
    ]


def _home(
    catalog: Catalog, coverage: Coverage, problems: list[ProblemRow], links: Links, local: LocalLinks
) -> Page:
    totals, flaky = catalog.totals, [test for test in catalog.tests if test.outcome.flaky]
    unread = [entry.id for entry in catalog.shown() if entry.fault and entry.fault.kind != "outside"]
    folded = fold_by_source(problems, catalog, links)
    has_gaps = totals.unknown or totals.unbuilt
    values = {
        "generated_at": catalog.generated_at,
        "adapter": catalog.adapter,
        "warehouse_read": catalog.warehouse_read,
        "from_trial": catalog.from_trial,
        **structs.asdict(totals),
        "damaged": any(run.damaged for run in (catalog.runs if has_gaps else catalog.runs[:1])),
        "news": news_view(catalog, links),
        "flaky": [_test_row(test, links) for test in flaky[:_FLAKY_AT_HOME]],
        "flaky_count": len(flaky),
        "unread": [links[key] for key in unread[:_UNREAD_AT_HOME]],
        "unread_count": len(unread),
        "problems": problems[:PROBLEMS_AT_HOME],
        "folded_problems": folded[:PROBLEMS_AT_HOME],
        "has_more_problems": len(folded) > PROBLEMS_AT_HOME or any(row.unlisted for row in folded),
        "failing": sum(row.problem.status != "warn" for row in problems),
        "warnings": sum(row.problem.status == "warn" for row in problems),
        "overview": catalog.overview,
        "text_links": local.resolve([catalog.overview]),
        "shares": _shares(coverage),
        "diagrams": overview.overviews(catalog.entries, links, catalog.project),
    }
    return Page("index.html", "home.html", values)


def _test_row(test: Test, links: Links) -> TestRow:
    return TestRow(
        test.id,
        test_title(test),
        [links[key] for key in test.nodes],
        test.outcome,
        None if test.nodes else test,
        "" if test.name in (test_title(test), test.kind) else test.name,
        test.kind == "unit",
        failures(test),
    )


def _tests(catalog: Catalog, links: Links) -> Iterator[Page]:
    def place(row: TestRow) -> tuple[int, bool, list[str], str]:
        outcome = row.outcome
        return WORST_FIRST.index(outcome.status), not outcome.flaky, [s.name for s in row.subjects], row.title

    rows = sorted((_test_row(test, links) for test in catalog.tests), key=place)
    values = {
        "counts": dict(Counter(row.outcome.status for row in rows)),
        "total": len(rows),
        "unlisted": sum(catalog.totals.tests.values()) - len(rows),
        "from_trial": catalog.from_trial,
        "as_of": max(filter(None, (row.outcome.at for row in rows)), default=None),
        "has_history": any(row.outcome.timeline and row.outcome.timeline.results > 1 for row in rows),
    }
    return paginated("tests.html", "tests.html", rows, values, brief=_brief_test)


def _brief_test(row: TestRow) -> BriefRow:
    url = f"{row.subjects[0].url}#{anchor_of_test(row.id)}" if row.subjects else ""
    subjects, outcome = ", ".join(link.name for link in row.subjects), row.outcome
    marks = [_("Unit test") * row.is_unit_test, _("Flaky") * outcome.flaky]
    keywords = " ".join(filter(None, [row.name, row.found, outcome.note, *marks]))
    return BriefRow(row.title, url, subjects, keywords, outcome.status, ageing_of_result(outcome))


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
            run.damaged,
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
    tests = {test.id: test for test in catalog.tests}
    for macro in macros:
        values = {
            "macro": macro,
            "used_by": sorted((links[key] for key in macro.used_by), key=lambda link: link.name)[:_CALLERS],
            "tests": [_test_row(tests[key], links) for key in macro.tests[:_CALLERS]],
            "code_links": macro_links(macro.calls, macro.package, catalog, links),
            "text_links": local.resolve([macro.description, *(each.description for each in macro.arguments)]),
        }
        yield Page(links[macro.id].url, "macro.html", values)
    if macros:
        rows = [
            (links[m.id], m.package, summary(m.description), len(m.used_by) + len(m.tests)) for m in macros
        ]
        yield from paginated(
            listing_url("macros"), "macros.html", rows, {"total": len(rows)}, brief=_brief_macro
        )


def _brief_macro(row: tuple[Link, str, str, int]) -> BriefRow:
    link, package, description, _callers = row
    return BriefRow(link.name, link.url, description, package)
