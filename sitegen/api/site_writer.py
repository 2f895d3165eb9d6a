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

# What a file was made from, and how it stood on disk afterwards: size, time and inode.
Record = tuple[str, int, int, int]


class _NodeTask(msgspec.Struct):
    draft: str
    site: Site
    page: NodePage

    def __reduce__(self) -> tuple[object, ...]:
        """JSON crosses a pipe several times faster than a pickle of so many small objects."""
        return _decode_task, (msgspec.json.encode(self),)


def _decode_task(encoded: bytes) -> _NodeTask:
    return msgspec.json.decode(encoded, type=_NodeTask)


def _page_writer(templates: Templates) -> Callable[[_NodeTask | tuple[str, Site, Page]], None]:
    painter = Painter(templates)
    painter.prepare()

    def write(task: _NodeTask | tuple[str, Site, Page]) -> None:
        if isinstance(task, _NodeTask):
            _write(f"{task.draft}/{task.page.url}", painter.paint_node(task.site, task.page))
            _write(f"{task.draft}/{json_url(task.page.url)}", node_json(task.page.entry))
        else:
            draft, site, page = task
            _write(f"{draft}/{page.url}", painter.paint(site, page))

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
        keys = self._keys(plan)
        records = cache.load(self._cache_path, self._version, dict[str, Record])
        kept = {path for path, key in keys.items() if records.get(path, ()) == _record(folder, path, key)}
        nodes = [node for node in plan.nodes if not kept.issuperset([node.url, json_url(node.url)])]
        kept.difference_update(*([node.url, json_url(node.url)] for node in nodes))
        pages = [page for page in plan.pages if page.url not in kept]
        with replacing(folder, keys) as draft:
            place = str(draft)
            finish = self._workers.begin(self._job, [_NodeTask(place, plan.site, node) for node in nodes])
            self._workers.here(self._job, [(place, plan.site, page) for page in pages])
            for path in kept:
                link_or_copy(f"{folder}/{path}", f"{place}/{path}")
            for path in plan.files.keys() - kept:
                _write(f"{place}/{path}", plan.files[path])
            finish()
            records = {path: record for path, key in keys.items() if (record := _record(draft, path, key))}
        cache.save(self._cache_path, self._version, records)
        return len(nodes) + len(pages)

    def _keys(self, plan: Plan) -> dict[str, str]:
        """For every file of the site, a digest of all that it is made from."""
        encode = msgspec.json.encode
        look = cache.digest(encode([plan.site, self._templates], order="deterministic")).encode()
        keys = {node.url: cache.digest(look, encode(node)) for node in plan.nodes}
        keys |= {json_url(url): key for url, key in keys.items()}
        keys |= {page.url: cache.digest(look, encode(page)) for page in plan.pages}
        return keys | {path: cache.digest(content) for path, content in plan.files.items()}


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
