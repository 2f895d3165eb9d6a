"""The search index. Read by `static/js/search/index.js`.

Each shard is self-contained, so results can show while the rest load. Pages come first, then columns,
then tests.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from sitegen.catalog.details import as_text
from sitegen.catalog.entries import Catalog, ColumnEntry, Entry, MacroEntry, Test
from sitegen.interrupting import interruptible
from sitegen.site.browse.folders import folder_of
from sitegen.site.browse.scripts import Interner, data_script, unusual_anchor
from sitegen.site.language.messages import _
from sitegen.site.text.catalog_words import test_title
from sitegen.site.urls import anchor_of_test

ITEMS_PER_SHARD = 4000


class _Page(NamedTuple):
    name: str
    url: str
    type: str
    layer: str
    status: str
    folder: str
    weight: int  # breaks ties: higher with more dependants, lowest for tests and packages' macros
    label: str
    identifiers: str  # its id, relation and files, one a line


# A column's name ("" for the page itself), a description, and marks such as tags and owners, one a line.
_Item = tuple[str, str, str]


def search_files(catalog: Catalog, urls: Mapping[str, str], plain: Callable[[str], str]) -> dict[str, bytes]:
    shown = catalog.shown()
    things: list[Entry | MacroEntry] = [*shown, *catalog.macros.values()]
    pages = {thing.id: _page(thing, urls[thing.id], catalog.project) for thing in things}
    own = ((pages[thing.id], [_own_item(thing, plain)]) for thing in things)
    columns = ((pages[entry.id], _column_items(entry, plain)) for entry in shown)
    tests = ((_test_page(test, catalog, urls), [("", plain(test.description), "")]) for test in catalog.tests)
    shards = [*_batches(own), *_batches(columns), *_batches(tests)]
    files = data_script("search/index", {"shards": len(shards)})
    for number, batch in interruptible(enumerate(shards)):
        files |= data_script(f"search/{number}", _shard(batch))
    return files


def _page(thing: Entry | MacroEntry, url: str, project: str) -> _Page:
    folder = "/".join(folder_of(thing, project))
    if isinstance(thing, MacroEntry):
        weight = 0 if thing.package == project else -1
        return _Page(thing.name, url, "macro", "macro", "", folder, weight, "", _lines(thing.id, thing.path))
    weight = 1 + len(thing.children) + thing.reach.exposures if thing.package == project else 0
    label = thing.label if thing.label != thing.name else ""
    identifiers = _lines(thing.id, thing.relation, thing.path, thing.properties_path)
    return _Page(
        thing.name, url, thing.type, thing.layer, thing.health.state, folder, weight, label, identifiers
    )


def _test_page(test: Test, catalog: Catalog, urls: Mapping[str, str]) -> _Page:
    """A name that dbt made up repeats the model's, so it is searched only as part of the id."""
    name = test_title(test) if test.kind.rpartition(".")[2] in test.name else test.name
    url = f"{urls[test.nodes[0]]}#{anchor_of_test(test.id)}" if test.nodes else "tests.html"
    subjects = ", ".join(catalog.entries[key].title for key in test.nodes)
    return _Page(name, url, "test", "test", test.outcome.status, subjects, -1, "", test.id)


def _own_item(thing: Entry | MacroEntry, plain: Callable[[str], str]) -> _Item:
    if isinstance(thing, MacroEntry):
        return "", plain(thing.description), ""
    owners = [
        text for owner in thing.owners for text in (owner.name, *owner.emails, *owner.contacts.values())
    ]
    meta = {key: value for key, value in thing.meta.items() if key != "owner"}
    description = " · ".join(
        map(plain, dict.fromkeys(filter(None, [thing.description, thing.source_description])))
    )
    return "", description, _lines(*thing.tags, *owners, thing.group, *_pairs(meta))


def _column_items(entry: Entry, plain: Callable[[str], str]) -> list[_Item]:
    return [(c.name, plain(c.description), _column_marks(c)) for c in entry.columns if not c.missing]


def _column_marks(column: ColumnEntry) -> str:
    if not (column.pii or column.tags or column.meta):
        return ""
    tags = [tag for tag in column.tags if not (column.pii and tag.lower() == "pii")]
    return _lines(_("PII (personal data)") if column.pii else "", *tags, *_pairs(column.meta))


def _pairs(meta: Mapping[str, object]) -> list[str]:
    return [f"{key}: {as_text(value)}" for key, value in meta.items()]


def _lines(*texts: str) -> str:
    return "\n".join(dict.fromkeys(text.replace("\n", " ") for text in texts if text))


def _batches(pages: Iterable[tuple[_Page, list[_Item]]]) -> Iterator[list[tuple[_Page, list[_Item]]]]:
    batch: list[tuple[_Page, list[_Item]]] = []
    size = 0
    for page, items in interruptible(pages):
        if items:
            batch.append((page, items))
            size += len(items)
        if size >= ITEMS_PER_SHARD:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _shard(batch: list[tuple[_Page, list[_Item]]]) -> dict[str, object]:
    """Build one shard. `items` is flat, four numbers an item: its page, column, description and marks."""
    texts = Interner({"": 0})
    items: list[int] = []
    for number, (_page_row, own) in enumerate(batch):
        for column, description, marks in own:
            items += (number, texts[column], texts[description], texts[marks])
    names = {column for _, own in batch for column, _, _ in own if column}
    return {
        "pages": [(texts[page.name], *page[1:-2], *map(texts.__getitem__, page[-2:])) for page, _ in batch],
        "items": items,
        "anchors": sorted((texts[name], anchor) for name in names if (anchor := unusual_anchor(name))),
        "texts": list(texts),
    }
