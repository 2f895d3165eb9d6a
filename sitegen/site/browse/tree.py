"""The sidebar tree. Read by `static/js/tree.js`.

It is a hash table split over small files, so a page loads no more in a big project than in a small one. A
folder's key maps to its rows, and a node's id to the folders to open.
"""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import msgspec

from sitegen.catalog.entries import STATES, TROUBLE, Catalog, Entry, MacroEntry
from sitegen.site.browse.folders import folder_of
from sitegen.site.browse.scripts import data_script
from sitegen.site.language.messages import _
from sitegen.site.urls import SECTIONS

MOST_ROWS = 80  # a folder with more is divided into ranges of names
BYTES_PER_SHARD = 6000
_FIRST_FOLDERS = (*SECTIONS.values(), "macros")


class _Row(msgspec.Struct, omit_defaults=True, gc=False):
    """A link to a page, or a folder."""

    label: str
    trouble: str = ""
    url: str = ""
    layer: str = ""
    key: str = ""
    count: int = 1


@dataclass
class _Folder:
    folders: defaultdict[str, "_Folder"] = field(default_factory=lambda: defaultdict(_Folder))
    pages: list[tuple[str, _Row]] = field(default_factory=list)  # with the node's id

    def add(self, path: Iterable[str], node_id: str, row: _Row) -> None:
        folder = self
        for name in path:
            folder = folder.folders[name]
        folder.pages.append((node_id, row))


def tree_files(catalog: Catalog, urls: Mapping[str, str]) -> dict[str, bytes]:
    files, database = _Folder(), _Folder()
    things: list[Entry | MacroEntry] = [*catalog.shown(), *catalog.macros.values()]
    for thing in things:
        row = _page_row(thing, urls[thing.id])
        files.add(folder_of(thing, catalog.project), thing.id, row)
        if isinstance(thing, Entry) and thing.relation and thing.schema:
            database.add([thing.schema], thing.id, row)
    table: defaultdict[str, list[object]] = defaultdict(list)
    views = [(_("Files"), files), (_("Database"), database)]
    roots = [_enter(table, name, folder, []) for name, folder in views if folder.folders]
    return _sharded(table, roots)


def _page_row(thing: Entry | MacroEntry, url: str) -> _Row:
    if isinstance(thing, MacroEntry):
        return _Row(thing.name, url=url, layer="macro")
    label = thing.name.partition(".")[2] if thing.type == "source" else thing.title
    return _Row(label, thing.health.state if thing.health.status in TROUBLE else "", url, thing.layer)


def _enter(table: defaultdict[str, list[object]], label: str, folder: _Folder, above: list[str]) -> _Row:
    """Add a folder and its contents to the table, and return the folder's row."""
    while above and len(folder.folders) == 1 and not folder.pages:
        ((name, folder),) = folder.folders.items()
        label = f"{label}/{name}"
    # By name, not by number, so that what a reader opened stays open when the site is generated again.
    key = hashlib.sha256(repr((above, label)).encode()).hexdigest()[:10]
    trail = [*above, key]
    folder = _in_ranges(folder, is_top=not above)
    rows = [_enter(table, name, inner, trail) for name, inner in folder.folders.items()]
    for node_id, row in folder.pages:
        rows.append(row)
        table[node_id] += trail
    table[key] += rows
    troubles = {row.trouble for row in rows}
    worst = next((status for status in STATES if status in troubles), "")
    return _Row(label, worst, key=key, count=sum(row.count for row in rows))


def _in_ranges(folder: _Folder, is_top: bool) -> _Folder:
    """Sort a folder's subfolders and pages, and split them into name ranges if there are too many."""
    first = {name: rank for rank, name in enumerate(_FIRST_FOLDERS if is_top else ())}
    names = sorted(folder.folders, key=lambda name: (first.get(name, len(first)), name.casefold(), name))
    pages = sorted(folder.pages, key=lambda page: (page[1].label.casefold(), page[0]))
    result = _Folder()
    for run in _runs(names):
        home = result if len(names) <= MOST_ROWS else result.folders[_range_label(names[run])]
        home.folders.update((name, folder.folders[name]) for name in names[run])
    labels = [row.label for _, row in pages]
    for run in _runs(labels):
        home = result if len(pages) <= MOST_ROWS else result.folders[_range_label(labels[run])]
        home.pages += pages[run]
    return result


def _runs(names: list[str]) -> list[slice]:
    length = max(MOST_ROWS, -(-len(names) // MOST_ROWS))
    return [slice(start, start + length) for start in range(0, len(names), length)]


def _range_label(names: list[str]) -> str:
    return f"{names[0]} – {names[-1]}"


def _sharded(table: Mapping[str, list[object]], roots: list[_Row]) -> dict[str, bytes]:
    encoded = {key: msgspec.Raw(msgspec.json.encode(value)) for key, value in table.items()}
    size = sum(len(key) + len(value) for key, value in encoded.items())
    # A power of two changes seldom, so a cached index nearly always fits newer shards.
    shards: list[list[object]] = [[] for _ in range(1 << (size // BYTES_PER_SHARD).bit_length())]
    for key, value in encoded.items():
        shards[zlib.crc32(key.encode()) % len(shards)].append((key, value))
    files = data_script("tree/index", {"shards": len(shards), "views": roots})
    for number, shard in enumerate(shards):
        files |= data_script(f"tree/{number}", shard)
    return files
