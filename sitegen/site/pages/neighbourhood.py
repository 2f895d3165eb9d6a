"""Choosing the part of the DAG that a node's page draws."""

from collections.abc import Iterable, Mapping

from sitegen.catalog.entries import TROUBLE, Entry
from sitegen.site.drawing.diagram import FITS, Arrow, Box
from sitegen.site.drawing.neighbourhood import GAP, Neighbourhood
from sitegen.site.language.messages import _, number
from sitegen.site.links import Links, explorer_url

NEIGHBOURS_DRAWN = 8  # on each side
_SECOND_HOP = 6  # the most boxes that a second hop may add on one side
_BOX_OVERHEAD = 30 + GAP


def neighbourhood_of(entry: Entry, entries: Mapping[str, Entry], links: Links) -> Neighbourhood:
    """Choose the parents and children to draw, and a second hop if the page has room."""
    ranks = _ranks_around(entry, entries, links)
    places = {key: place for place, key in enumerate(ranks)}
    # Arrows that skip a rank, or stay within one, would only stretch the drawing.
    arrows = [
        Arrow(places[parent], places[key], links[parent].trouble)
        for key, rank in ranks.items()
        for parent in entries[key].parents
        if ranks.get(parent) == rank - 1
    ]
    diagram = Neighbourhood(
        [links[key].box(focus=key == entry.id) for key in ranks], arrows, [*ranks.values()]
    )
    for rank, ids in ((-1, entry.parents), (1, entry.children)):
        if more := len(ids) - diagram.ranks.count(rank):
            place = len(diagram.boxes)
            diagram.arrows.append(Arrow(place, 0) if rank < 0 else Arrow(0, place))
            title = _("{count} more", count=number(more))
            diagram.boxes.append(Box(title=title, caption=_("In the explorer"), url=explorer_url(entry.id)))
            diagram.ranks.append(rank)
    return diagram


def _ranks_around(entry: Entry, entries: Mapping[str, Entry], links: Links) -> dict[str, int]:
    parents, children = _first(entry.parents, links), _first(entry.children, links)
    ranks = {entry.id: 0} | dict.fromkeys(parents, -1) | dict.fromkeys(children, 1)
    room = FITS - sum(_rank_width(ids, links) for ids in ([entry.id], parents, children))
    for rank, beyond in (
        (-2, [entries[key].parents for key in parents]),
        (2, [entries[key].children for key in children]),
    ):
        if sum(map(len, beyond)) <= _SECOND_HOP:
            far = [key for ids in beyond for key in ids if key not in ranks]
            if (width := _rank_width(far, links)) <= room:
                room -= width
                ranks |= dict.fromkeys(far, rank)
    return ranks


def _first(ids: list[str], links: Links) -> list[str]:
    if len(ids) <= NEIGHBOURS_DRAWN:
        return ids
    telling = sorted(ids, key=lambda key: (links[key].status not in TROUBLE, links[key].layer != "exposure"))
    return telling[: NEIGHBOURS_DRAWN - 1]


def _rank_width(ids: Iterable[str], links: Links) -> float:
    return max((links[key].width + _BOX_OVERHEAD for key in ids), default=0)
