"""A page is a template and the values that it shows. Equal values give an equal page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from msgspec import Struct

from sitegen.site.text.ageing import Ageing
from sitegen.site.urls import nth_page

ROWS_PER_PAGE = 250

Row = TypeVar("Row")


class BriefRow(NamedTuple):
    """A row as the filter on another page of its list shows it."""

    title: str
    url: str  # if empty or only an anchor, of the page which the row is on
    note: str = ""
    keywords: str = ""  # the row's other text, which is matched but not shown
    status: str = ""
    ageing: Ageing | None = None


class Page(Struct):
    url: str
    template: str
    values: Mapping[str, object] = {}  # whatever msgspec can encode
    whole_list: list[list[BriefRow]] = []  # on the last of several pages, the rows of each


class Additions(Struct, kw_only=True):
    """Extra files, pages and change marks that a caller adds to a site."""

    files: dict[str, Callable[[], bytes]] = {}  # made while the pages are rendered
    pages: list[Page] = []
    marks: dict[str, str] = {}  # by node id: added, changed or breaking


def paginated(
    url: str | list[str],
    template: str,
    rows: Sequence[Row],
    values: Mapping[str, object],
    per_page: int = ROWS_PER_PAGE,
    brief: Callable[[Row], BriefRow] | None = None,
) -> Iterator[Page]:
    """Yield at least one page. Each gets its own `rows`, and the URLs of all as `pages`.

    `url` is that of the first, or those of all.
    """
    slices = [rows[start : start + per_page] for start in range(0, len(rows) or 1, per_page)]
    urls = [nth_page(url, n) for n in range(1, len(slices) + 1)] if isinstance(url, str) else url
    whole = [
        [row._replace(url=page_url + row.url) if row.url[:1] in "#" else row for row in map(brief, own)]
        for page_url, own in zip(urls, slices, strict=True)
        if brief and len(slices) > 1
    ]
    for page_url, own in zip(urls, slices, strict=True):
        yield Page(
            page_url, template, {**values, "rows": own, "pages": urls}, whole if page_url == urls[-1] else []
        )
