"""Writing the site. A file that has not changed is linked from the old site, and not rendered again."""

from collections.abc import Callable
from functools import lru_cache, partial
from itertools import chain

import msgspec
from msgspec.json import encode

from sitegen.cache import digest
from sitegen.catalog.entries import Catalog
from sitegen.files import FileStamp, file_stamp, read_text
from sitegen.interrupting import interruptible
from sitegen.lineage.edges import NodeLineage
from sitegen.parallel import AsJson, Workers
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.site_report import SiteContent, SiteReport, SiteSummary
from sitegen.site.browse import browsed_part, data_files
from sitegen.site.dictionary.files import DICTIONARY_FILES, dictionary_files
from sitegen.site.dictionary.sheets import dictionary_sheets
from sitegen.site.exports import node_json
from sitegen.site.language.messages import Language, speaking
from sitegen.site.output import link_or_copy, replacing
from sitegen.site.pages.nodes import NodePage
from sitegen.site.pages.page import Additions
from sitegen.site.plan import Site, plan_site
from sitegen.site.rendering.environment import DEFAULT_PREFIX
from sitegen.site.rendering.renderer import Renderer, ThemeTemplates
from sitegen.site.settings import DEFAULT_THEME, Settings
from sitegen.site.theme import Look, theme_files
from sitegen.site.urls import json_url

FileRecord = tuple[str, FileStamp]  # a digest of what a file was made from, and its stamp once written


def write_site(
    catalog: Catalog,
    lineage: dict[str, NodeLineage],
    additions: Additions,
    settings: Settings,
    paths: Paths,
    workers: Workers,
) -> SiteReport:
    cache, templates = paths.cache("site"), read_templates(settings)
    old = _OldSite(cache.get("files"), str(paths.site))
    # The dictionary is the longest single task, so a worker begins on it first, or else on the data files.
    sheets = dictionary_sheets(catalog)
    sheets_key = digest(encode(sheets))
    has_dictionary = old.has(sheets_key, *DICTIONARY_FILES)
    dictionary = workers.map("whole project", dictionary_files, [] if has_dictionary else [sheets])
    spare = workers.for_copy_of(len(catalog.entries)) if has_dictionary else Workers(0)
    make_data = partial(_make_data_files, settings.language)
    data = spare.map("whole project", make_data, [AsJson(browsed_part(catalog))])
    plan = plan_site(catalog, settings, paths.root, additions)
    renderer = lru_cache(partial(Renderer, templates))
    look = digest(encode([plan.site, templates], order="deterministic")).encode()
    with replacing(paths.site) as draft:
        folder = str(draft.folder)
        reuse = partial(old.reuse, folder)
        draft.expect([*(page.url for page in plan.pages), *chain.from_iterable(map(_files_of, plan.nodes))])
        draft.expect(DICTIONARY_FILES)

        # The workers begin on the nodes' pages while this process makes everything else.
        nodes = [
            page
            for page in interruptible(plan.nodes)
            if not reuse(digest(look, encode(page)), *_files_of(page))
        ]
        in_worker = partial(_write_node, partial(load_renderer, templates), plan.site, folder)
        here = partial(_write_node, renderer, plan.site, folder)
        written = workers.map("render", in_worker, list(map(AsJson, nodes)), here)
        pages = [
            page for page in interruptible(plan.pages) if not reuse(digest(look, encode(page)), page.url)
        ]
        for page in interruptible(pages):
            _write(f"{folder}/{page.url}", renderer().render(plan.site, page))
        files = plan.make_files()
        draft.expect(files := files | next(data))
        changed_files = [path for path, content in files.items() if not reuse(digest(content), path)]
        for path in changed_files:
            _write(f"{folder}/{path}", files[path])
        list(written)
        if not reuse(sheets_key, *DICTIONARY_FILES):
            for path, content in (next(dictionary, None) or dictionary_files(sheets)).items():
                _write(f"{folder}/{path}", content)
        cache.put("files", old.new_records(folder))
    cache.save()
    summary = SiteSummary(
        pages=len(plan.nodes) + len(plan.pages),
        models=len(lineage),
        traced=sum(node.status == "traced" for node in lineage.values()),
        failures=sum(problem.status != "warn" for problem in catalog.problems),
        warnings=plan.warnings,
        shared=plan.site,
        theme=theme_digest(templates, plan.look),
        assets=plan.assets.digests(),
    )
    return SiteReport(
        folder=paths.site,
        summary=summary,
        make_content=partial(SiteContent, catalog, lineage),
        rendered=len(nodes) + len(pages),
        changed_files=changed_files,
    )


def theme_digest(templates: ThemeTemplates, look: Look) -> str:
    return digest(encode([templates, look], order="deterministic"))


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


def _write(path: str, content: bytes) -> None:
    with open(path, "wb") as file:  # noqa: PTH123  (pathlib costs as much as the writing)
        file.write(content)


def _files_of(page: NodePage) -> tuple[str, str]:
    return page.url, json_url(page.url)


class _OldSite:
    def __init__(self, records: bytes | None, folder: str) -> None:
        self._records = msgspec.json.decode(records or b"{}", type=dict[str, FileRecord])
        self._folder = folder
        self._keys: dict[str, str] = {}

    def has(self, key: str, *paths: str) -> bool:
        """Whether all these files were made from `key`, and nobody has touched them since."""
        return all(
            path in self._records and self._records[path] == (key, file_stamp(f"{self._folder}/{path}"))
            for path in paths
        )

    def reuse(self, draft: str, key: str, *paths: str) -> bool:
        """Links these files into the draft, if it has them."""
        self._keys.update(dict.fromkeys(paths, key))
        if not self.has(key, *paths):
            return False
        for path in paths:
            link_or_copy(f"{self._folder}/{path}", f"{draft}/{path}")
        return True

    def new_records(self, draft: str) -> bytes:
        stamped = ((path, key, file_stamp(f"{draft}/{path}")) for path, key in self._keys.items())
        return encode({path: (key, stamp) for path, key, stamp in stamped if stamp})
