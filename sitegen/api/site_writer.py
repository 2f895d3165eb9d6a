"""Writing a planned site. What has not changed is linked from the old site, and not rendered again."""

import os
from collections.abc import Callable
from itertools import chain
from pathlib import Path

import msgspec
from msgspec import Raw
from msgspec.json import encode
from msgspec.structs import replace

from sitegen.api.workers import LARGEST_COPY, Job, Parcel, Workers
from sitegen.cache import Cache, digest
from sitegen.catalog.entries import Catalog
from sitegen.files import read_text
from sitegen.site.browse import data_files
from sitegen.site.exports import node_json
from sitegen.site.output import link_or_copy, replacing
from sitegen.site.pages.nodes import NodePage
from sitegen.site.pages.page import Page
from sitegen.site.plan import Plan, Site
from sitegen.site.rendering.renderer import Renderer, ThemeTemplates
from sitegen.site.settings import Settings
from sitegen.site.theme import DEFAULT_THEME, theme_files
from sitegen.site.urls import json_url

# What a file was made from, and how it stood on disk afterwards: size, time and inode.
Record = tuple[str, int, int, int]


class _NodeTask(Parcel):
    draft: str
    site: Site
    page: NodePage


def _page_writer(templates: ThemeTemplates) -> Callable[[_NodeTask | tuple[str, Site, Page]], None]:
    renderer = Renderer(templates)
    renderer.prepare()

    def write(task: _NodeTask | tuple[str, Site, Page]) -> None:
        if isinstance(task, _NodeTask):
            _write(f"{task.draft}/{task.page.url}", renderer.render_node(task.site, task.page))
            _write(f"{task.draft}/{json_url(task.page.url)}", node_json(task.page.entry))
        else:
            draft, site, page = task
            _write(f"{draft}/{page.url}", renderer.render(site, page))

    return write


class _DataTask(msgspec.Struct):
    catalog: Catalog
    encoded: bytes = b""  # what a worker is sent

    def __reduce__(self) -> tuple[object, ...]:
        return _received, (self.encoded,)


def _received(encoded: bytes) -> _DataTask:
    return _DataTask(msgspec.json.decode(encoded, type=Catalog))


def _data_maker() -> Callable[[_DataTask], dict[str, bytes]]:
    return lambda task: data_files(task.catalog)


_MAKE_DATA = Job(_data_maker)


def _write(path: str, content: bytes) -> None:
    with open(path, "xb") as file:  # noqa: PTH123  (pathlib costs as much as the writing)
        file.write(content)


class SiteWriter:
    def __init__(self, settings: Settings, target_dir: Path, workers: Workers) -> None:
        self._workers = workers
        self._cache = Cache(target_dir, "site")
        self._templates = _read_templates(settings)
        self._job = Job(_page_writer, (self._templates,))

    def prepare(self) -> None:
        """Have idle workers load what they will need."""
        self._workers.prepare(self._job if self._cache.is_empty else _MAKE_DATA)

    def write(self, catalog: Catalog, make_plan: Callable[[], Plan], folder: Path) -> tuple[Plan, int]:
        """Also gives how many pages had to be rendered. The workers get their share before anything else."""
        entry_keys, data = self._begin_data(catalog)
        plan = make_plan()
        look = digest(encode([plan.site, self._templates], order="deterministic")).encode()
        records = msgspec.json.decode(self._cache.get("files") or b"{}", type=dict[str, Record])

        def key_of(page: NodePage | Page) -> str:
            if isinstance(page, Page):
                return digest(look, encode(page))
            return digest(look, entry_keys[page.entry.id], encode(replace(page, entry=None)))

        with replacing(folder) as draft:
            place = str(draft.folder)
            old = _OldSite(records, str(folder), place)
            draft.expect([*(page.url for page in plan.pages), *chain.from_iterable(map(_paths, plan.nodes))])
            nodes = [n for n in plan.nodes if not (n.url in records and old.reuse(key_of(n), *_paths(n)))]
            finish = self._workers.begin(self._job, [_NodeTask(place, plan.site, node) for node in nodes])
            for node in nodes:
                old.note(key_of(node), *_paths(node))
            pages = [page for page in plan.pages if not old.reuse(key_of(page), page.url)]
            self._workers.here(self._job, [(place, plan.site, page) for page in pages])
            draft.expect(files := plan.make_files() | data())
            for path, content in files.items():
                if not old.reuse(digest(content), path):
                    _write(f"{place}/{path}", content)
            finish()
            records = old.new_records()
        self._cache.put("files", encode(records))
        self._cache.save()
        return plan, len(nodes) + len(pages)

    def _begin_data(self, catalog: Catalog) -> tuple[dict[str, bytes], Callable[[], dict[str, bytes]]]:
        """A digest of each entry, and what gives the data files. One encoding of the entries serves both.

        With an old site to draw on, the workers will have few pages to render, and so make the data.
        """
        hands_over = (
            not self._cache.is_empty and self._workers.running and len(catalog.entries) <= LARGEST_COPY
        )
        keys, entries = {}, {}
        for key, entry in catalog.entries.items():
            keys[key] = digest(encoded := encode(entry)).encode()
            if hands_over:
                entries[key] = Raw(encoded)
        if not hands_over:
            return keys, lambda: data_files(catalog)
        task = _DataTask(catalog, encode(replace(catalog, entries=entries, tests=[], runs=[])))
        finish = self._workers.begin(_MAKE_DATA, [task])
        return keys, lambda: finish()[0]


class _OldSite:
    def __init__(self, records: dict[str, Record], folder: str, draft: str) -> None:
        self._records, self._folder, self._draft = records, folder, draft
        self._keys: dict[str, str] = {}

    def reuse(self, key: str, *paths: str) -> bool:
        """Link these files into the draft, if all were made from `key` and are as they were left."""
        self.note(key, *paths)
        if any(self._records.get(path, ()) != _record(self._folder, path, key) for path in paths):
            return False
        for path in paths:
            link_or_copy(f"{self._folder}/{path}", f"{self._draft}/{path}")
        return True

    def note(self, key: str, *paths: str) -> None:
        """What these files of the draft are made from."""
        self._keys.update(dict.fromkeys(paths, key))

    def new_records(self) -> dict[str, Record]:
        return {path: found for path, key in self._keys.items() if (found := _record(self._draft, path, key))}


def _paths(node: NodePage) -> tuple[str, str]:
    return node.url, json_url(node.url)


def _record(folder: str, path: str, key: str) -> Record | None:
    try:
        found = os.lstat(f"{folder}/{path}")
    except OSError:
        return None
    return key, found.st_size, found.st_mtime_ns, found.st_ino


def _read_templates(settings: Settings) -> ThemeTemplates:
    paths = theme_files(settings, "templates")
    folder = settings.theme.name if settings.theme else ""
    return ThemeTemplates(
        tuple((name, read_text(path, f"{folder}/templates/{name}")) for name, path in paths.items()),
        folder,
        frozenset(name for name, path in paths.items() if not path.is_relative_to(DEFAULT_THEME)),
    )
