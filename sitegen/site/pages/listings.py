"""Lists of nodes: by type, folder, schema, tag and owner."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping

from msgspec import Struct

from sitegen.catalog.entries import Catalog, Entry, State, Status
from sitegen.catalog.owners import all_owners
from sitegen.site.links import Link, Links
from sitegen.site.pages.local_links import LocalLinks
from sitegen.site.pages.page import BriefRow, Page, paginated
from sitegen.site.text.ageing import Ageing, ageing_of_health
from sitegen.site.text.markdown import summary
from sitegen.site.text.node_words import SECTION_WORDS
from sitegen.site.urls import SECTIONS, listed_folders, listing_url

FACETS: Mapping[str, Callable[[Entry], Iterable[str]]] = {
    "schemas": lambda entry: filter(None, [entry.schema]),
    "tags": lambda entry: entry.tags,
    "packages": lambda entry: [entry.package],
    "owners": lambda entry: dict.fromkeys(
        owner.name for owned in (entry.owners, *(test.owners for test in entry.tests)) for owner in owned
    ),
}
_NO_EXTRAS: dict[str, object] = {"crumbs": [], "groups": [], "owner": None, "overview": "", "text_links": {}}


class Row(Struct, gc=False):
    link: Link
    summary: str
    owner: str
    is_checked: bool  # whether its type has a health of its own
    upstream_problems: int
    upstream_status: str
    row_count: int | None
    age: float | None
    loaded_at: float | None
    ageing: Ageing | None
    verdict: Status | None  # an exposure's


class ListingGroup(Struct, gc=False):
    name: str
    url: str
    total: int
    counts: dict[State, int]


def listing_pages(catalog: Catalog, links: Links, local: LocalLinks) -> Iterator[Page]:
    entries = sorted(catalog.shown(), key=lambda entry: (entry.title.casefold(), entry.id))
    rows = {entry.id: _row(entry, links[entry.id]) for entry in entries}
    owners = {owner.name: owner for owner in all_owners(catalog)}

    def listing(url: str, title: str, members: list[Entry], **values: object) -> Iterator[Page]:
        times = filter(None, ((entry.verdict or entry.health).checked_at for entry in members))
        as_of = catalog.totals.newest_result if values.get("groups") else max(times, default=None)
        shared = _NO_EXTRAS | {"title": title, "total": len(members), "as_of": as_of} | values
        return paginated(url, "listing.html", [rows[entry.id] for entry in members], shared, brief=_brief)

    def about(section: str, name: str) -> dict[str, object]:
        if section == "packages" and (overview := catalog.package_overviews.get(name)):
            return {"overview": overview, "text_links": local.resolve([overview])}
        return {"owner": owners[name]} if section == "owners" else {}

    for node_type, members in _by(entries, lambda entry: [entry.type]).items():
        section = SECTIONS[node_type]
        yield from listing(listing_url(section), SECTION_WORDS[section], members)
    for section, names_of in FACETS.items():
        groups = _by(entries, names_of)
        if section == "owners":  # one may own only tests of no node
            groups = {name: groups.get(name, []) for name in owners}
        elif section == "packages":  # one may hold only macros
            names = sorted({*groups, *catalog.package_overviews})
            is_alone = names == [catalog.project] and not catalog.package_overviews
            groups = {name: groups.get(name, []) for name in names if not is_alone}
        crumbs = [(SECTION_WORDS[section], listing_url(section))]
        for name, members in groups.items():
            yield from listing(
                listing_url(section, name), name, members, crumbs=crumbs, **about(section, name)
            )
        index = [_group(name, listing_url(section, name), members) for name, members in groups.items()]
        yield from listing(listing_url(section), SECTION_WORDS[section], [], groups=index) if index else ()
    for folders, members, inner in _folders(entries, catalog.project):
        above = [(name, listing_url("folders", *folders[: n + 1])) for n, name in enumerate(folders[:-1])]
        crumbs = [(SECTION_WORDS["folders"], listing_url("folders")), *above] if folders else []
        title = folders[-1] if folders else SECTION_WORDS["folders"]
        yield from listing(listing_url("folders", *folders), title, members, crumbs=crumbs, groups=inner)


def _by(entries: list[Entry], names_of: Callable[[Entry], Iterable[str]]) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        for name in names_of(entry):
            groups[name].append(entry)
    return dict(sorted(groups.items()))


def _folders(
    entries: list[Entry], project: str
) -> Iterator[tuple[tuple[str, ...], list[Entry], list[ListingGroup]]]:
    """Yield each folder with its direct entries and its subfolders."""
    direct: dict[tuple[str, ...], list[Entry]] = defaultdict(list)
    within: dict[tuple[str, ...], list[Entry]] = defaultdict(list, {(): []})
    for entry in entries:
        folders = tuple(listed_folders(entry, project))
        direct[folders].append(entry)
        for depth in range(1, len(folders) + 1):
            within[folders[:depth]].append(entry)
    inner = defaultdict(list)
    for folders in filter(None, sorted(within)):
        inner[folders[:-1]].append(_group(folders[-1], listing_url("folders", *folders), within[folders]))
    return ((folders, direct[folders], inner[folders]) for folders in within)


def _group(name: str, url: str, members: list[Entry]) -> ListingGroup:
    counts = Counter(entry.health.state for entry in members if entry.is_checked)
    return ListingGroup(name, url, len(members), dict(counts))


def _row(entry: Entry, link: Link) -> Row:
    return Row(
        link,
        summary(entry.description),
        ", ".join(owner.name for owner in entry.owners),
        entry.has_status,
        entry.health.upstream_count,
        entry.health.upstream[0].status if entry.health.upstream else "",
        entry.row_count,
        entry.freshness.age if entry.freshness else None,
        entry.freshness.loaded_at if entry.freshness else None,
        ageing_of_health(entry),
        entry.verdict.status if entry.verdict else None,
    )


def _brief(row: Row) -> BriefRow:
    link = row.link
    status = link.state if row.is_checked else ""
    return BriefRow(link.name, link.url, row.summary, f"{link.caption} {row.owner}", status, row.ageing)
