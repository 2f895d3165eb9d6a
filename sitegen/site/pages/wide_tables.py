"""The pages on which a very wide table's columns go on, after those on its own page."""

from collections.abc import Iterator
from itertools import islice

from sitegen.catalog.entries import Catalog, ColumnEntry, Entry
from sitegen.site.links import Links
from sitegen.site.pages.local_links import LocalLinks
from sitegen.site.pages.nodes import node_page
from sitegen.site.pages.page import BriefRow, Page, paginated
from sitegen.site.urls import COLUMNS_PER_PAGE, column_anchor


def wide_table_pages(catalog: Catalog, links: Links, local: LocalLinks) -> Iterator[Page]:
    for entry in catalog.shown():
        if len(entry.columns) > COLUMNS_PER_PAGE:
            yield from _later_pages(entry, catalog, links, local)


def _later_pages(entry: Entry, catalog: Catalog, links: Links, local: LocalLinks) -> Iterator[Page]:
    own = node_page(entry, catalog, links, local)
    values = {
        "entry": entry,
        "node_id": entry.id,
        "links": own.links,
        "text_links": own.text_links,
        "unsure_children": own.unsure_children,
    }

    def brief(column: ColumnEntry) -> BriefRow:
        return BriefRow(column.name, f"#{column_anchor(column.name)}", column.type, column.description)

    return islice(
        paginated(own.pages, "columns.html", entry.columns, values, COLUMNS_PER_PAGE, brief), 1, None
    )
