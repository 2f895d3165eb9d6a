"""Writing the site. A file that has not changed is linked from the old site, and not rendered again."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from itertools import chain
from pathlib import Path

import msgspec
from msgspec.json import encode

from sitegen.cache import digest
from sitegen.catalog.entries import Catalog
from sitegen.files import read_text
from sitegen.lineage.edges import NodeLineage
from sitegen.parallel import AsJson, Workers
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.viewer import NOBODY, Viewer
from sitegen.site.browse import browsed_part, data_files
from sitegen.site.dictionary.files import DICTIONARY_FILES, dictionary_files
from sitegen.site.dictionary.sheets import Sheet, dictionary_sheets
from sitegen.site.exports import node_json
from sitegen.site.language.messages import ENGLISH, Language, speaking
from sitegen.site.output import link_or_copy, replacing
from sitegen.site.pages.nodes import NodePage
from sitegen.site.pages.page import Additions
from sitegen.site.plan import Site, plan_site
from sitegen.site.rendering.environment import DEFAULT_PREFIX
from sitegen.site.rendering.renderer import Renderer, ThemeTemplates
from sitegen.site.settings import DEFAULT_THEME, Settings
from sitegen.site.text.catalog_words import catalog_in_words, with_english_reasons
from sitegen.site.theme import theme_files
from sitegen.site.urls import json_url

# A digest of what a file was made from, and the file's size, time and inode once written.
FileRecord = tuple[str, int, int, int]


@dataclass(frozen=True, kw_only=True)
class SiteReport:
    folder: Path
    pages: int
    rendered: int  # the other pages had not changed
    coded_catalog: Catalog
    coded_lineage: dict[str, NodeLineage]
    warnings: list[str]
    shared: Site
    changed_files: list[str]  # scripts, styles, data and images, which an open page may have loaded

    @cached_property
    def catalog(self) -> Catalog:
        """With its phrases in English, as `lineage` has."""
        with speaking(ENGLISH):
            return catalog_in_words(self.coded_catalog)

    @cached_property
    def lineage(self) -> dict[str, NodeLineage]:
        return with_english_reasons(self.coded_lineage)


def write_site(
    catalog: Catalog,
    lineage: dict[str, NodeLineage],
    additions: Additions,
    settings: Settings,
    paths: Paths,
    workers: Workers,
    viewer: Viewer = NOBODY,
) -> SiteReport:
    cache, templates = paths.cache("site"), read_templates(settings)
    # With an old site to draw on, the workers have few pages to render, and so make the data files.
    spare = Workers(0) if cache.is_empty else workers.for_copy_of(len(catalog.entries))
    data = spare.map(
        "whole project",
        partial(_make_data_files, settings.language),
        [AsJson(browsed_part(catalog))],
    )
    plan, renderer = (
        plan_site(catalog, settings, paths.root, additions),
        lru_cache(partial(Renderer, templates)),
    )
    viewer.check()
    look = digest(encode([plan.site, templates], order="deterministic")).encode()
    with replacing(paths.site) as draft:
        folder = str(draft.folder)
        old = _OldSite(cache.get("files"), str(paths.site), folder)
        draft.expect([*(page.url for page in plan.pages), *chain.from_iterable(map(_files_of, plan.nodes))])
        draft.expect(DICTIONARY_FILES)

        # The workers begin on the dictionary and the nodes' pages while this process makes everything else.
        sheets = dictionary_sheets(catalog)
        changed = [] if old.reuse(digest(encode(sheets)), *DICTIONARY_FILES) else [sheets]
        dictionary = workers.map("whole project", partial(_write_dictionary, folder), changed)
        viewer.check()
        nodes = [page for page in plan.nodes if not old.reuse(digest(look, encode(page)), *_files_of(page))]
        in_worker = partial(_write_node, partial(load_renderer, templates), plan.site, folder)
        here = partial(_write_node, renderer, plan.site, folder)
        written = workers.map("render", in_worker, list(map(AsJson, nodes)), here)
        pages = [page for page in plan.pages if not old.reuse(digest(look, encode(page)), page.url)]
        for page in pages:
            _write(f"{folder}/{page.url}", renderer().render(plan.site, page))
        viewer.check()
        files = plan.make_files()
        viewer.check()
        draft.expect(files := files | next(data))
        changed_files = [path for path, content in files.items() if not old.reuse(digest(content), path)]
        for path in changed_files:
            _write(f"{folder}/{path}", files[path])
        viewer.check()
        list(chain(written, dictionary))
        cache.put("files", old.new_records())
    cache.save()
    return SiteReport(
        folder=paths.site,
        pages=len(plan.nodes) + len(plan.pages),
        rendered=len(nodes) + len(pages),
        coded_catalog=catalog,
        coded_lineage=lineage,
        warnings=plan.warnings,
        shared=plan.site,
        changed_files=changed_files,
    )


def read_templates(settings: Settings) -> ThemeTemplates:
    files = theme_files(settings, "templates")
    if settings.theme:
        files |= {DEFAULT_PREFIX + name: path for name, path in theme_files(Settings(), "templates").items()}
    folder = settings.theme.name if settings.theme else ""
    return ThemeTemplates(
        tuple((name, read_text(path, f"{folder}/templates/{name}")) for name, path in files.items()),
        folder,
        frozenset(name for name, path in files.items() if not path.is_relative_to(DEFAULT_THEME)),
        settings.language,
    )


@lru_cache(maxsize=1)
def load_renderer(templates: ThemeTemplates) -> Renderer:
    """A worker's own. It keeps state while it renders, so threads must not share one."""
    renderer = Renderer(templates)
    renderer.prepare()
    return renderer


def _write_node(renderer: Callable[[], Renderer], site: Site, folder: str, task: AsJson[NodePage]) -> None:
    page = task.value
    _write(f"{folder}/{page.url}", renderer().render_node(site, page))
    _write(f"{folder}/{json_url(page.url)}", node_json(page.entry))


def _make_data_files(language: Language, catalog: AsJson[Catalog]) -> dict[str, bytes]:
    with speaking(language):
        return data_files(catalog.value)


def _write_dictionary(folder: str, sheets: tuple[Sheet, Sheet]) -> None:
    for path, content in dictionary_files(sheets).items():
        _write(f"{folder}/{path}", content)


def _write(path: str, content: bytes) -> None:
    with open(path, "wb") as file:  # noqa: PTH123  (pathlib costs as much as the writing)
        file.write(content)


def _files_of(page: NodePage) -> tuple[str, str]:
    return page.url, json_url(page.url)


class _OldSite:
    def __init__(self, records: bytes | None, folder: str, draft: str) -> None:
        self._records = msgspec.json.decode(records or b"{}", type=dict[str, FileRecord])
        self._folder, self._draft = folder, draft
        self._keys: dict[str, str] = {}

    def reuse(self, key: str, *paths: str) -> bool:
        """Links these files into the draft, if all were made from `key` and nobody has touched them since."""
        self._keys.update(dict.fromkeys(paths, key))
        for path in paths:
            if path not in self._records or self._records[path] != _record(self._folder, path, key):
                return False
        for path in paths:
            link_or_copy(f"{self._folder}/{path}", f"{self._draft}/{path}")
        return True

    def new_records(self) -> bytes:
        return encode(
            {path: found for path, key in self._keys.items() if (found := _record(self._draft, path, key))}
        )


def _record(folder: str, path: str, key: str) -> FileRecord | None:
    try:
        found = os.lstat(f"{folder}/{path}")
    except OSError:
        return None
    return key, found.st_size, found.st_mtime_ns, found.st_ino
