"""Boxes and arrows, laid out by Graphviz. It is given only sizes, so no user's text ever reaches DOT."""

import unicodedata
from collections.abc import Sequence

from msgspec import Struct

BOX_HEIGHT = 46
ROW_HEIGHT = 26
FITS = 1120  # pixels: the width of a page's content
_MARGIN = 4
_LONGEST = 290
_POINTS_PER_INCH = 72


class Box(Struct, kw_only=True, frozen=True, gc=False):
    title: str
    caption: str = ""
    url: str = ""
    layer: str = ""
    status: str = ""  # set when it is in trouble
    change: str = ""
    focus: bool = False
    rows: tuple[tuple[str, str], ...] = ()  # a table's columns and their types


class Arrow(Struct, frozen=True, gc=False):
    start: int
    end: int
    status: str = ""  # of the trouble that travels along it
    start_row: int | None = None
    end_row: int | None = None


class Diagram(Struct, frozen=True):
    boxes: list[Box]
    arrows: list[Arrow]


class Placed(Struct, gc=False):
    box: Box
    title: str  # cut to fit
    x: int
    y: int
    width: int
    height: int


class Drawing(Struct):
    width: int
    height: int
    boxes: list[Placed]
    arrows: list[tuple[Arrow, str, str]]  # each with the SVG paths of its line and its tip

    @property
    def is_broad(self) -> bool:
        """Too wide to be read if it were shrunk to the page."""
        return self.width > FITS * 1.2


def box_width(box: Box) -> int:
    lines = [min(text_width(box.title), _LONGEST) + (20 if box.status else 0), text_width(box.caption) * 0.87]
    lines += [(len(name) + len(kind)) * 7.3 + 20 + 5 * sum(map(_is_wide, name)) for name, kind in box.rows]
    return round(max(lines)) + 30


def text_width(text: str) -> float:
    """In pixels, on the generous side: the reader's font is not known."""
    if not text.isascii():
        return sum(13.0 if _is_wide(letter) else 7.6 for letter in text)
    narrow, wide = sum(map(text.count, "iljtfr. ")), sum(map(text.count, "mwMW"))
    return len(text) * (9.0 if text.isupper() else 7.6) - narrow * 3.0 + wide * 3.6


def draw(diagram: Diagram, downwards: bool = False) -> Drawing:
    sizes = [(box_width(box), _height(box)) for box in diagram.boxes]
    lines = [line.split() for line in _lay_out(diagram, sizes, downwards).replace("\\\n", "").splitlines()]
    width, height = (float(inches) * _POINTS_PER_INCH for inches in lines[0][2:4])

    def points(inches: Sequence[str]) -> list[tuple[int, int]]:
        pixels = [float(value) * _POINTS_PER_INCH for value in inches]
        pairs = zip(pixels[::2], pixels[1::2], strict=True)
        return [(round(x) + _MARGIN, round(height - y) + _MARGIN) for x, y in pairs]

    drawing = Drawing(round(width) + 2 * _MARGIN, round(height) + 2 * _MARGIN, [], [])
    for words in lines:
        if words[0] == "node":
            box, (wide, high) = diagram.boxes[int(words[1])], sizes[int(words[1])]
            [(x, y)] = points(words[2:4])
            drawing.boxes.append(Placed(box, _cut(box.title), x - wide // 2, y - high // 2, wide, high))
        elif words[0] == "edge":
            first, *curves = (f"{x} {y}" for x, y in points(words[4 : 4 + 2 * int(words[3])]))
            arrow = diagram.arrows[int(words[-1][1:], 16)]
            drawing.arrows.append((arrow, f"M{first}C{' '.join(curves)}", _tip(arrow, downwards)))
    return drawing


def _lay_out(diagram: Diagram, sizes: list[tuple[int, int]], downwards: bool) -> str:
    import graphviz
    import pygraphviz

    is_tables = any(box.rows for box in diagram.boxes)
    spacing = {"nodesep": "0.22", "ranksep": "0.5" if downwards else "1.1" if is_tables else "0.62"}
    dot = graphviz.Digraph(
        graph_attr={"rankdir": "TB" if downwards else "LR", **spacing},
        node_attr={
            "shape": "record" if is_tables else "box",
            "fixedsize": "true",
            "label": "",
            "fontsize": "1",
        },
        edge_attr={"arrowhead": "none"},
    )
    for number, (width, height) in enumerate(sizes):
        # A table is a stack of equal fields: two for its heading, then one for each row.
        fields = "|".join(f"<r{row}>" for row in range(-2, len(diagram.boxes[number].rows)))
        inches = {"width": f"{width / _POINTS_PER_INCH:.3f}", "height": f"{height / _POINTS_PER_INCH:.3f}"}
        dot.node(str(number), graphviz.nohtml(fields) if is_tables else None, **inches)
    leaves, enters = ("s", "n") if downwards else ("e", "w")
    for number, arrow in enumerate(diagram.arrows):
        start = f"{arrow.start}:{_port(arrow.start_row)}{leaves}"
        end = f"{arrow.end}:{_port(arrow.end_row)}{leaves if arrow.start == arrow.end else enters}"
        dot.edge(start, end, color=f"#{number:06x}")  # the plain format gives an edge's color, but no id
    graph = pygraphviz.AGraph(string=dot.source)
    try:
        return bytes(graph.draw(format="plain", prog="dot")).decode()
    finally:
        graph.close()


def _tip(arrow: Arrow, downwards: bool) -> str:
    if arrow.end_row is not None:  # a crow's foot
        return "m0-5l9 5-9 5" if arrow.start == arrow.end else "m0-5l-9 5 9 5"
    return "m-3.5-5l3.5 4.5 3.5-4.5" if downwards else "m-5-3.5l4.5 3.5-4.5 3.5"


def _port(row: int | None) -> str:
    return "" if row is None else f"r{row}:"


def _height(box: Box) -> int:
    return ROW_HEIGHT * (2 + len(box.rows)) if box.rows else BOX_HEIGHT


def _is_wide(letter: str) -> bool:
    return unicodedata.east_asian_width(letter) in "WF"


def _cut(title: str) -> str:
    """In the middle, since long names tend to differ at their ends."""
    kept = min(len(title), 64)
    shown = title
    while text_width(shown) > _LONGEST:
        kept -= 1
        shown = f"{title[: kept // 2]}…{title[-(kept // 2) :]}"
    return shown
