"""Where things are in the site. A path is relative to the site's root and is also its own URL."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from math import ceil

from sitegen.catalog.entries import Catalog, Entry, MacroEntry

SECTIONS = {
    "model": "models",
    "source": "sources",
    "seed": "seeds",
    "snapshot": "snapshots",
    "exposure": "exposures",
    "metric": "metrics",
    "semantic_model": "semantic-models",
    "saved_query": "saved-queries",
    "analysis": "analyses",
    "function": "functions",
}
COLUMNS_PER_PAGE = 500
_UNSAFE = re.compile(r"[^\w-]+")
_RESERVED = re.compile(r"index|con|prn|aux|nul|com\d|lpt\d")
_MAX_BYTES = 80


def slug(name: str) -> str:
    """Return a file name unique to `name`, even on file systems that ignore case or Unicode forms.

    It depends on this name alone, so a URL never changes when another node is added or removed.
    """
    plain = _UNSAFE.sub("-", unicodedata.normalize("NFKC", name).casefold()).strip("-").lstrip("_")
    plain = plain.encode()[:_MAX_BYTES].decode(errors="ignore")
    if plain and plain == name and not _RESERVED.fullmatch(plain):
        return plain
    return f"{plain or 'x'}~{_digest(name)}"


def node_urls(catalog: Catalog) -> dict[str, str]:
    """The page of every entry and macro that has one, by id."""
    urls = {entry.id: _entry_url(entry, catalog.project) for entry in catalog.shown()}
    return urls | {macro.id: _macro_url(macro, catalog.project) for macro in catalog.macros.values()}


def json_url(page_url: str) -> str:
    return page_url.removesuffix(".html") + ".json"


def listing_url(section: str, *names: str) -> str:
    """`tags/finance.html`, `folders/models/staging.html`; with no name, the section's index."""
    return f"{section}/{'/'.join(map(slug, names)) or 'index'}.html"


def listed_folders(entry: Entry, project: str) -> list[str]:
    """Return the entry's folders, with a package's under its name."""
    return [*([] if entry.package == project else [entry.package]), *filter(None, entry.folder.split("/"))]


def nth_page(url: str, number: int) -> str:
    return url if number == 1 else f"{url.removesuffix('.html')}.{number}.html"


def column_page_urls(node_url: str, columns: int) -> list[str]:
    """The node's own page, and those on which its columns go on."""
    later = f"{node_url.removesuffix('.html')}~columns.html"
    return [node_url, *(nth_page(later, n) for n in range(2, ceil(columns / COLUMNS_PER_PAGE) + 1))]


def column_anchor(name: str) -> str:
    """Return a column's HTML id. Ids are case-sensitive, so only punctuation is encoded."""
    if name.isidentifier():
        return f"c-{name}"
    return "c-" + re.sub(r"\W", lambda match: f"-{ord(match[0]):x}-", name)


def anchor_of_test(test_id: str) -> str:
    return f"t-{_digest(test_id)}"


def root_of(url: str) -> str:
    """Return the relative path from a page to the site's root."""
    return "../" * url.count("/")


def _entry_url(entry: Entry, project: str) -> str:
    parts = entry.name.split(".") if entry.type in ("source", "model") else [entry.name]
    return _url(SECTIONS[entry.type], entry.package, project, parts if len(parts) == 2 else [entry.name])


def _macro_url(macro: MacroEntry, project: str) -> str:
    return _url("macros", macro.package, project, [macro.name])


def _url(section: str, package: str, project: str, parts: Iterable[str]) -> str:
    folder = section if package == project else f"{section}/{slug(package)}"
    return f"{folder}/{'.'.join(map(slug, parts))}.html"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]
