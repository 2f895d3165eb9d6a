"""The site as it is about to be written. A page is made only when a browser asks for it."""

import threading
from functools import cached_property

from sitegen.catalog.descriptions import described_entry, with_descriptions
from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Manifest
from sitegen.pipeline.outline import Outline
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.write_site import load_renderer, read_templates
from sitegen.site.assets import Assets
from sitegen.site.language.messages import speaking
from sitegen.site.links import Links
from sitegen.site.pages.local_links import LocalLinks
from sitegen.site.pages.nodes import node_page
from sitegen.site.pages.page import Page
from sitegen.site.plan import Site, project_pages
from sitegen.site.serving.folder import SiteFile, SiteFolder, with_index
from sitegen.site.settings import Settings
from sitegen.site.text.catalog_words import catalog_in_words

_RENDERING = threading.Lock()  # every preview shares one renderer


class Preview:
    """Whatever is not a page comes from the folder. So does `shared`, until the site is written."""

    def __init__(
        self, outline: Outline, manifest: Manifest, shared: Site, settings: Settings, paths: Paths
    ) -> None:
        self._outline, self._manifest, self._shared = outline, manifest, shared
        self._settings, self._root, self._folder = settings, paths.root, SiteFolder(paths.site)
        self._made: dict[str, bytes | None] = {}

    def read(self, url_path: str) -> SiteFile | None:
        url = with_index(url_path).lstrip("/")
        if not url.endswith(".html"):
            return self._folder.read(url_path)
        try:
            with _RENDERING, speaking(self._settings.language):
                if url not in self._made:
                    self._made[url] = self._render(url)
        except SitegenError:  # in the project's theme, which writing the site will report
            return self._folder.read(url_path)
        content = self._made[url]
        return None if content is None else SiteFile(url.rpartition("/")[2], content)

    def _render(self, url: str) -> bytes | None:
        renderer, catalog = load_renderer(read_templates(self._settings)), self._outline.catalog
        node_id = next((key for key, own in self._links.urls.items() if own == url), "")
        if node_id in catalog.entries:
            entry = described_entry(node_id, catalog, self._manifest, self._outline.lineage)
            return renderer.render_node(self._shared, node_page(entry, catalog, self._links, self._local))
        page = self._project_pages.get(url)
        return renderer.render(self._shared, page) if page else None

    @cached_property
    def _links(self) -> Links:
        return Links(self._outline.catalog)

    @cached_property
    def _local(self) -> LocalLinks:
        entries = self._outline.catalog.entries
        return LocalLinks(self._links.urls, entries, Assets(self._root, self._settings.asset_paths))

    @cached_property
    def _project_pages(self) -> dict[str, Page]:
        catalog = with_descriptions(self._outline.catalog, self._manifest, self._outline.lineage)
        return {page.url: page for page in project_pages(catalog_in_words(catalog), self._links, self._local)}
