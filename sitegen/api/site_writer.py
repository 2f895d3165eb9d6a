"""Writing a planned site. What has not changed is linked from the old site, and not rendered again."""

import os
from collections.abc import Callable
from pathlib import Path

import msgspec

from sitegen.api import cache
from sitegen.api.workers import Job, Workers
from sitegen.files import read_text
from sitegen.site.exports import node_json
from sitegen.site.node_pages import NodePage
from sitegen.site.output import link_or_copy, replacing
from sitegen.site.pages import Page
from sitegen.site.painter import Painter, Templates
from sitegen.site.plan import Plan, Site
from sitegen.site.settings import Settings
from sitegen.site.theme import DEFAULT_THEME, theme_files
from sitegen.site.urls import json_url

# The draft's folder, and a page: a node's is encoded, since it may go to another process.
Task = tuple[str, Site, bytes | Page]
# What a file was made from, and how it stood on disk afterwards: size, time and inode.
Record = tuple[str, int, int, int]


def _page_writer(templates: Templates) -> Callable[[Task], None]:
    painter, nodes = Painter(templates), msgspec.json.Decoder(NodePage)
    painter.prepare()

    def write(task: Task) -> None:
        draft, site, page = task
        if isinstance(page, Page):
            _write(f"{draft}/{page.url}", painter.paint(site, page))
        else:
            node = nodes.decode(page)
            _write(f"{draft}/{node.url}", painter.paint_node(site, node))
            _write(f"{draft}/{json_url(node.url)}", node_json(node.entry))

    return write


def _write(path: str, content: bytes) -> None:
    with open(path, "xb") as file:  # noqa: PTH123  (pathlib costs as much as the writing)
        file.write(content)


class SiteWriter:
    def __init__(self, settings: Settings, target_dir: Path, workers: Workers) -> None:
        self._workers = workers
        self._cache_path = target_dir / cache.FOLDER / "pages"
        self._version = cache.code_version(("site",), ("jinja2", "cmarkgfm", "nh3", "pygments", "pygraphviz"))
        self._templates = _read_templates(settings)
        self._job = Job(_page_writer, (self._templates,))

    def prepare(self) -> None:
        self._workers.prepare(self._job)

    def write(self, plan: Plan, folder: Path) -> int:
        """Returns how many pages had to be rendered."""
        look = cache.digest(msgspec.json.encode([plan.site, self._templates], order="deterministic")).encode()
        nodes = {node.url: msgspec.json.encode(node) for node in plan.nodes}
        keys = {url: cache.digest(look, node) for url, node in nodes.items()}
        keys |= {json_url(url): key for url, key in keys.items()}
        keys |= {page.url: cache.digest(look, msgspec.json.encode(page)) for page in plan.pages}
        keys |= {path: cache.digest(content) for path, content in plan.files.items()}
        records = cache.load(self._cache_path, self._version, dict[str, Record])
        kept = {path for path, key in keys.items() if records.get(path, ()) == _record(folder, path, key)}
        kept -= {path for url in nodes if not kept >= {url, json_url(url)} for path in (url, json_url(url))}
        pages = [page for page in plan.pages if page.url not in kept]
        with replacing(folder, keys) as draft:
            tasks: list[Task] = [
                (str(draft), plan.site, node) for url, node in nodes.items() if url not in kept
            ]
            finish = self._workers.begin(self._job, tasks)
            self._workers.here(self._job, [(str(draft), plan.site, page) for page in pages])
            for path in kept:
                link_or_copy(f"{folder}/{path}", f"{draft}/{path}")
            for path in plan.files.keys() - kept:
                _write(f"{draft}/{path}", plan.files[path])
            finish()
            records = {path: record for path, key in keys.items() if (record := _record(draft, path, key))}
        cache.save(self._cache_path, self._version, records)
        return len(tasks) + len(pages)


def _record(folder: Path, path: str, key: str) -> Record | None:
    try:
        found = os.lstat(f"{folder}/{path}")
    except OSError:
        return None
    return key, found.st_size, found.st_mtime_ns, found.st_ino


def _read_templates(settings: Settings) -> Templates:
    paths = theme_files(settings, "templates")
    folder = settings.theme.name if settings.theme else ""
    return Templates(
        tuple((name, read_text(path, f"{folder}/templates/{name}")) for name, path in paths.items()),
        folder,
        frozenset(name for name, path in paths.items() if not path.is_relative_to(DEFAULT_THEME)),
    )
