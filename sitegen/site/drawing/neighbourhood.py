"""Laying out the part of the DAG around one node."""

from itertools import accumulate

from msgspec import Struct

from sitegen.site.drawing.diagram import (
    BOX_HEIGHT,
    MARGIN,
    TIP,
    Arrow,
    Box,
    Diagram,
    Drawing,
    Placed,
    draw,
    width_of,
)

GAP = 64  # between ranks

# One side of a neighbourhood, as (nearer, farther) pairs of box numbers. The node itself is 0.
Shape = tuple[tuple[int, int], ...]


class Neighbourhood(Struct):
    boxes: list[Box]  # the node's own is first
    arrows: list[Arrow]
    ranks: list[int]  # of each box: -1 for a parent, 2 for a grandchild


class Neighbourhoods(dict[Shape, list[int]]):
    """Draws neighbourhoods. Graphviz lays out each side separately, and the result is cached by shape."""

    def draw(self, around: Neighbourhood) -> Drawing:
        tops = {0: 0} | self._tops(around, -1) | self._tops(around, 1)
        highest = min(tops.values()) - MARGIN
        # Each rank's widest.
        widths = dict(sorted(zip(around.ranks, map(width_of, around.boxes), strict=True)))
        starts = list(accumulate((width + GAP for width in widths.values()), initial=MARGIN))
        lefts = dict(zip(widths, starts, strict=False))
        boxes = [
            Placed(box, box.shown_title, lefts[rank], tops[place] - highest, widths[rank], BOX_HEIGHT)
            for place, (box, rank) in enumerate(zip(around.boxes, around.ranks, strict=True))
        ]
        arrows = [(arrow, _curve(boxes[arrow.start], boxes[arrow.end]), TIP) for arrow in around.arrows]
        height = max(tops.values()) - highest + BOX_HEIGHT + MARGIN
        return Drawing(starts[-1] - GAP + MARGIN, height, boxes, arrows)

    def _tops(self, around: Neighbourhood, side: int) -> dict[int, int]:
        places = [place for place, rank in enumerate(around.ranks) if rank * side >= 0]
        numbers = {place: number for number, place in enumerate(places)}
        pairs = [(arrow.start, arrow.end)[::side] for arrow in around.arrows]
        shape = tuple(
            sorted((numbers[near], numbers[far]) for near, far in pairs if around.ranks[far] * side > 0)
        )
        return dict(zip(places, self[shape], strict=True))

    def __missing__(self, shape: Shape) -> list[int]:
        """Compute each box's vertical offset from the first."""
        count = 1 + max((far for _, far in shape), default=0)
        placed = draw(Diagram([Box(title="")] * count, [Arrow(*pair) for pair in shape])).boxes
        self[shape] = [box.y - placed[0].y for box in placed]
        return self[shape]


def _curve(start: Placed, end: Placed) -> str:
    x, y, fall = start.x + start.width, start.y + BOX_HEIGHT // 2, end.y - start.y
    return f"M{x} {y}c{GAP // 2} 0 {GAP // 2 - 8} {fall} {GAP - 8} {fall}h8"
