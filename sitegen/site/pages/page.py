"""A page is a template and the values that it shows. Equal values give an equal page."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from msgspec import Struct

from sitegen.site.urls import nth_page

ROWS_PER_PAGE = 250


class Page(Struct):
    url: str
    template: str
    values: Mapping[str, object] = {}  # whatever msgspec can encode


class Additions(Struct, kw_only=True):
    """Extra files, pages and change marks that a caller adds to a site."""

    files: dict[str, Callable[[], bytes]] = {}  # made while the pages are rendered
    pages: list[Page] = []
    marks: dict[str, str] = {}  # by node id: added, changed or breaking


def paginated(
    url: str,
    template: str,
    rows: Sequence[object],
    values: Mapping[str, object],
    per_page: int = ROWS_PER_PAGE,
) -> Iterator[Page]:
    """Yield at least one page. Each gets its own `rows`, and the URLs of all as `pages`."""
    starts = range(0, len(rows) or 1, per_page)
    urls = [nth_page(url, number) for number in range(1, len(starts) + 1)]
    for page_url, start in zip(urls, starts, strict=True):
        yield Page(page_url, template, {**values, "rows": rows[start : start + per_page], "pages": urls})
