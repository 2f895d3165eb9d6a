"""What the home page says has changed since the last run."""

from collections.abc import Mapping

from msgspec import Struct

from sitegen.catalog.entries import Catalog, Test
from sitegen.catalog.past.entries import ColumnChange, Event, RowCountNotice
from sitegen.site.links import Link, Links
from sitegen.site.text.catalog_words import test_title
from sitegen.site.urls import anchor_of_test

_LISTED = 50  # of each kind
_READERS = 5


class EventRow(Struct, gc=False):
    event: Event
    links: list[Link]
    anchor: str
    test: str  # its title; empty if the test is not listed
    is_unit_test: bool


class ColumnRow(Struct, gc=False):
    change: ColumnChange
    link: Link
    readers: list[Link]  # the first few


class NewsView(Struct, kw_only=True):
    since: float
    failures: list[EventRow]
    recoveries: list[EventRow]
    columns: list[ColumnRow]
    row_counts: list[tuple[Link, RowCountNotice]]
    removed_in_trouble: int
    totals: dict[str, int]  # of each of those lists, before it was cut


def news_view(catalog: Catalog, links: Links) -> NewsView | None:
    if (news := catalog.news) is None:
        return None
    tests = {test.id: test for test in catalog.tests}
    columns = sorted(news.columns, key=lambda change: (change.old_type is None, not change.readers))
    return NewsView(
        since=news.since,
        failures=[_event_row(event, tests, links) for event in news.failures[:_LISTED]],
        recoveries=[_event_row(event, tests, links) for event in news.recoveries[:_LISTED]],
        columns=[
            ColumnRow(change, links[change.node], [links[key] for key in change.readers[:_READERS]])
            for change in columns[:_LISTED]
        ],
        row_counts=[(links[notice.node], notice) for notice in news.row_counts[:_LISTED]],
        removed_in_trouble=news.removed_in_trouble,
        totals={
            "failures": len(news.failures),
            "recoveries": len(news.recoveries),
            "columns": len(news.columns),
            "row_counts": len(news.row_counts),
        },
    )


def _event_row(event: Event, tests: Mapping[str, Test], links: Links) -> EventRow:
    nodes = [links[key] for key in event.nodes]
    if event.kind == "test" and (test := tests.get(event.test)):
        return EventRow(event, nodes, f"#{anchor_of_test(test.id)}", test_title(test), test.kind == "unit")
    return EventRow(event, nodes, "#freshness" if event.kind == "freshness" else "", "", False)
