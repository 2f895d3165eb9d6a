"""The part of the DAG around one node."""

from collections.abc import Iterable, Mapping
from itertools import accumulate

from msgspec import Struct

from sitegen.catalog.entries import TROUBLE, Entry
from sitegen.site.diagram import (
    BOX_HEIGHT,
    FITS,
    MARGIN,
    TIP,
    Arrow,
    Box,
    Diagram,
    Drawing,
    Placed,
    cut_to_fit,
    draw,
    width_of,
)
from sitegen.site.links import Links, explorer_url

NEIGHBOURS_DRAWN = 8  # on each side
_SECOND_HOP = 6  # the most that it may add on one side
_GAP = 64
_BOX_OVERHEAD = 30 + _GAP

# One side of a neighbourhood, as pairs of boxes: the one nearer to the node, which is 0, and the farther.
Shape = tuple[tuple[int, int], ...]


class Neighbourhood(Struct):
    boxes: list[Box]  # the node's own is first
    arrows: list[Arrow]
    ranks: list[int]  # of each box: -1 for a parent, 2 for a grandchild


def neighbourhood_of(entry: Entry, entries: Mapping[str, Entry], links: Links) -> Neighbourhood:
    """One hop each way, and a second where the page has room for it."""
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
            diagram.boxes.append(
                Box(title=f"{more:,} more", caption="In the explorer", url=explorer_url(entry.id))
            )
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


class Neighbourhoods(dict[Shape, list[int]]):
    """Draws them. Graphviz places each side apart, and only once for each shape: a project has few."""

    def draw(self, around: Neighbourhood) -> Drawing:
        tops = {0: 0} | self._tops(around, -1) | self._tops(around, 1)
        highest = min(tops.values()) - MARGIN
        widths = dict(
            sorted(zip(around.ranks, map(width_of, around.boxes), strict=True))
        )  # each rank's widest
        starts = list(accumulate((width + _GAP for width in widths.values()), initial=MARGIN))
        lefts = dict(zip(widths, starts, strict=False))
        boxes = [
            Placed(box, cut_to_fit(box.title), lefts[rank], tops[place] - highest, widths[rank], BOX_HEIGHT)
            for place, (box, rank) in enumerate(zip(around.boxes, around.ranks, strict=True))
        ]
        arrows = [(arrow, _curve(boxes[arrow.start], boxes[arrow.end]), TIP) for arrow in around.arrows]
        height = max(tops.values()) - highest + BOX_HEIGHT + MARGIN
        return Drawing(starts[-1] - _GAP + MARGIN, height, boxes, arrows)

    def _tops(self, around: Neighbourhood, side: int) -> dict[int, int]:
        places = [place for place, rank in enumerate(around.ranks) if rank * side >= 0]
        numbers = {place: number for number, place in enumerate(places)}
        pairs = [(arrow.start, arrow.end)[::side] for arrow in around.arrows]
        shape = tuple(
            sorted((numbers[near], numbers[far]) for near, far in pairs if around.ranks[far] * side > 0)
        )
        return dict(zip(places, self[shape], strict=True))

    def __missing__(self, shape: Shape) -> list[int]:
        """How far each box lies below the first."""
        count = 1 + max((far for _, far in shape), default=0)
        placed = draw(Diagram([Box(title="")] * count, [Arrow(*pair) for pair in shape])).boxes
        self[shape] = [box.y - placed[0].y for box in placed]
        return self[shape]


def _curve(start: Placed, end: Placed) -> str:
    x, y, fall = start.x + start.width, start.y + BOX_HEIGHT // 2, end.y - start.y
    return f"M{x} {y}c{_GAP // 2} 0 {_GAP // 2 - 8} {fall} {_GAP - 8} {fall}h8"
