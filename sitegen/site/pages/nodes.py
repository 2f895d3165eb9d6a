"""The values of a node's page: its entry, and what it shows of its neighbours."""

from itertools import islice

from msgspec import Struct

from sitegen.catalog.entries import Catalog, Entry
from sitegen.site.drawing.neighbourhood import Neighbourhood
from sitegen.site.links import Link, Links
from sitegen.site.pages.code_links import code_links
from sitegen.site.pages.local_links import LocalLinks
from sitegen.site.pages.metric import MetricView, metric_view
from sitegen.site.pages.neighbourhood import neighbourhood_of
from sitegen.site.rendering.column_links import LISTED
from sitegen.site.text.ageing import Ageing, ageing_of_health
from sitegen.site.urls import column_page_urls, listed_folders


class NodePage(Struct, kw_only=True):
    url: str
    entry: Entry
    pages: list[str]  # its own, and those on which its columns go on
    folders: list[str]
    unsure_children: int  # children that are not fully traced, and so may use any column
    links: dict[str, Link]  # every node that the page mentions
    code_links: dict[str, str]
    text_links: dict[str, str]
    neighbourhood: Neighbourhood
    metric: MetricView | None
    health_ageing: dict[str, Ageing | None]  # of each node whose health the page names


def node_page(entry: Entry, catalog: Catalog, links: Links, local: LocalLinks) -> NodePage:
    descriptions = [
        entry.description,
        entry.source_description,
        *(column.description for column in entry.columns),
    ]
    descriptions += [test.description for test in entry.tests]
    named = [entry.id, *(entry.parents if entry.verdict else ())]
    return NodePage(
        url=links.urls[entry.id],
        entry=entry,
        pages=column_page_urls(links.urls[entry.id], len(entry.columns)),
        folders=listed_folders(entry, catalog.project),
        unsure_children=sum(
            catalog.entries[key].lineage_status in ("partial", "untraced") for key in entry.children
        ),
        links={node_id: links[node_id] for node_id in sorted(_mentioned(entry))},
        code_links=code_links(entry, catalog, links),
        text_links=local.resolve(descriptions),
        health_ageing={key: ageing_of_health(catalog.entries[key]) for key in named},
        metric=metric_view(entry, catalog, links),
        neighbourhood=neighbourhood_of(entry, catalog.entries, links),
    )


def _mentioned(entry: Entry) -> set[str]:
    ids = {entry.id, *entry.parents, *entry.children, *entry.macros}
    ids.update(problem.node for problem in entry.health.upstream)
    ids.update(edge.node for edge in entry.indirect)
    ids.update(entry.reach.first_exposures, entry.verdict.first_unknown if entry.verdict else ())
    for column in entry.columns:
        ids.update([ref.node for ref in (*column.inputs, *column.outputs[:LISTED])])
        if column.shapes:
            ids.update(islice(dict(column.shapes), LISTED))
        if column.inherited_from:
            ids.add(column.inherited_from.node)
    return ids
