"""Everything that a site will hold, before any page is rendered."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from msgspec import Struct

from sitegen.catalog.details import layer_of_type
from sitegen.catalog.entries import Catalog
from sitegen.interrupting import interruptible
from sitegen.site.assets import Assets
from sitegen.site.badges import badge_files
from sitegen.site.browse.lists import list_files
from sitegen.site.exports import llms_txt
from sitegen.site.feeds import feed_files
from sitegen.site.language.messages import N_, _
from sitegen.site.language.scripts import messages_file
from sitegen.site.links import Links
from sitegen.site.pages.listings import FACETS, listing_pages
from sitegen.site.pages.local_links import LocalLinks
from sitegen.site.pages.nodes import NodePage, node_page
from sitegen.site.pages.page import Additions, Page
from sitegen.site.pages.reports import report_pages
from sitegen.site.pages.wide_tables import wide_table_pages
from sitegen.site.settings import Settings
from sitegen.site.text.catalog_words import catalog_in_words
from sitegen.site.text.node_words import SECTION_WORDS
from sitegen.site.theme import Look, read_look
from sitegen.site.urls import SECTIONS, listing_url

_REPORTS = {
    "index.html": N_("Home"),
    "changes.html": N_("Changes"),
    "lineage.html": N_("Lineage"),
    "tests.html": N_("Tests"),
    "runs.html": N_("Runs"),
    "coverage.html": N_("Coverage"),
    "erd.html": N_("ERD"),
    "personal-data.html": N_("Personal data"),
}


class Site(Struct, kw_only=True, frozen=True):
    """Values shared by every page. It holds no counts or times, which would invalidate every cached page."""

    title: str
    project: str
    url: str = ""  # its absolute address, with a final slash, if that is known
    logo: str
    logo_dark: str = ""
    file_url: str
    styles: tuple[str, ...]
    reports: tuple[tuple[str, str], ...]  # URL and label
    sections: tuple[tuple[str, str, str], ...]  # URL, label and layer
    facets: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class SitePlan:
    site: Site
    nodes: list[NodePage]
    pages: list[Page]
    look: Look
    assets: Assets
    make_files: Callable[[], dict[str, bytes]]  # static files, assets, feeds, badges and llms.txt
    warnings: list[str]


def plan_site(
    catalog: Catalog, settings: Settings, project_root: Path | None, additions: Additions
) -> SitePlan:
    links, assets = Links(catalog), Assets(project_root, settings.asset_paths)
    local = LocalLinks(links.urls, catalog.entries, assets)
    nodes = [node_page(entry, catalog, links, local) for entry in interruptible(catalog.shown())]
    worded = catalog_in_words(catalog)  # a node's page is worded as it is rendered
    pages = [*project_pages(worded, links, local), *additions.pages]
    look = read_look(settings, project_root)
    site = _site(catalog, settings, look, {page.url for page in pages})

    def make_files() -> dict[str, bytes]:
        files = look.files | {url: make() for url, make in additions.files.items()}
        files |= assets.files() | list_files(pages) | messages_file(settings.language)
        files |= feed_files(worded, links, site.title, site.url) | badge_files(worded, links)
        return files | {"llms.txt": llms_txt(catalog, site.title, links.urls)}

    warnings = [
        f"A description links to {target}, which is not in the site." for target in sorted(local.broken)
    ]
    return SitePlan(site, nodes, pages, look, assets, make_files, [*look.warnings, *warnings])


def project_pages(worded: Catalog, links: Links, local: LocalLinks) -> list[Page]:
    """All but the nodes' own."""
    kinds = (report_pages, listing_pages, wide_table_pages)
    return list(interruptible(chain.from_iterable(pages_of(worded, links, local) for pages_of in kinds)))


def _site(catalog: Catalog, settings: Settings, look: Look, urls: set[str]) -> Site:
    types = SECTIONS | {"macro": "macros"}
    sections = [(listing_url(name), SECTION_WORDS[name], layer_of_type(kind)) for kind, name in types.items()]
    facets = [(listing_url(name), SECTION_WORDS[name]) for name in ("folders", *FACETS)]
    return Site(
        title=settings.title or catalog.project or _("Catalog"),
        project=catalog.project,
        url=settings.site_url,
        logo=look.logo,
        logo_dark=look.logo_dark,
        file_url=settings.file_url,
        styles=look.styles,
        reports=tuple((url, _(label)) for url, label in _REPORTS.items() if url in urls),
        sections=tuple(section for section in sections if section[0] in urls),
        facets=tuple(facet for facet in facets if facet[0] in urls),
    )
