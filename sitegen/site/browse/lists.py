"""The rows of each list that runs over several pages, for its filter. Read by `static/js/filter.js`."""

from collections.abc import Iterable
from typing import cast

from markupsafe import Markup

from sitegen.site.browse.scripts import data_script
from sitegen.site.pages.page import Page


def other_pages(pages: list[str], url: str) -> Markup:
    """Return the attributes by which a table's filter finds the rest of its list."""
    if len(pages) < 2:
        return Markup()
    return Markup(' data-list="{}" data-page="{}"').format(_name(pages[0]), pages.index(url))


def list_files(pages: Iterable[Page]) -> dict[str, bytes]:
    lists = ((cast(list[str], page.values["pages"]), page.whole_list) for page in pages if page.whole_list)
    scripts = (data_script(_name(urls[0]), rows) for urls, rows in lists)
    return {path: content for script in scripts for path, content in script.items()}


def _name(first_url: str) -> str:
    return f"lists/{first_url.removesuffix('.html')}"
