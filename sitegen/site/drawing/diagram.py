"""Boxes and arrows, laid out by Graphviz. It is given only sizes, so no user's text ever reaches DOT."""

from collections.abc import Sequence

from msgspec import Struct

from sitegen.site.text.long_names import LONGEST, cut_to_fit, is_wide, text_width

BOX_HEIGHT = 46
ROW_HEIGHT = 26
FITS = 1120  # pixels: the width of a page's content
MARGIN = 4
TIP = "m-5-3.5l4.5 3.5-4.5 3.5"  # of an arrow that points right
_POINTS_PER_INCH = 72


class Box(Struct, kw_only=True, frozen=True, gc=False):
    title: str
    short_title: str = ""  # for one that is too long
    caption: str = ""
    url: str = ""
    layer: str = ""
    status: str = ""  # set for an error, failure or warning
    state: str = ""  # that status's name, where it has another: a source is stale
    change: str = ""
    shade: str = ""  # how much of its data differs
    focus: bool = False
    rows: tuple[tuple[str, str], ...] = ()  # a table's columns and their types

    @property
    def shown_title(self) -> str:
        return self.short_title or cut_to_fit(self.title)


class Arrow(Struct, frozen=True, gc=False):
    start: int
    end: int
    status: str = ""  # of the problem that propagates along it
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
    def carries_trouble(self) -> bool:
        return any(arrow.status for arrow, _, _ in self.arrows)

    @property
    def is_broad(self) -> bool:
        """Whether it would be unreadable if shrunk to the page's width."""
        return self.width > FITS * 1.2


def label_width(title: str, caption: str) -> int:
    return round(max(min(text_width(title), LONGEST), text_width(caption) * 0.8))


def width_of(box: Box) -> int:
    rows = [(len(name) + len(kind)) * 7.3 + 20 + 5 * sum(map(is_wide, name)) for name, kind in box.rows]
    label = label_width(box.short_title or box.title, box.caption) + (20 if box.status else 0)
    return round(max([label, *rows])) + 30


def draw(diagram: Diagram, downwards: bool = False) -> Drawing:
    sizes = [(width_of(box), _height(box)) for box in diagram.boxes]
    lines = _lay_out(_dot(diagram, sizes, downwards))
    width, height = (float(inches) * _POINTS_PER_INCH for inches in lines[0][2:4])

    def points(inches: Sequence[str]) -> list[tuple[int, int]]:
        pixels = [float(value) * _POINTS_PER_INCH for value in inches]
        pairs = zip(pixels[::2], pixels[1::2], strict=True)
        return [(round(x) + MARGIN, round(height - y) + MARGIN) for x, y in pairs]

    drawing = Drawing(round(width) + 2 * MARGIN, round(height) + 2 * MARGIN, [], [])
    for words in lines:
        if words[0] == "node":
            box, (wide, high) = diagram.boxes[int(words[1])], sizes[int(words[1])]
            [(x, y)] = points(words[2:4])
            drawing.boxes.append(Placed(box, box.shown_title, x - wide // 2, y - high // 2, wide, high))
        elif words[0] == "edge":
            first, *curves = (f"{x} {y}" for x, y in points(words[4 : 4 + 2 * int(words[3])]))
            arrow = diagram.arrows[int(words[-1][1:], 16)]
            drawing.arrows.append((arrow, f"M{first}C{' '.join(curves)}", _tip(arrow, downwards)))
    return drawing


def draw_best(diagrams: list[Diagram]) -> Drawing:
    """Draw the first diagram that fits the page, trying left to right and then top to bottom."""
    for diagram in diagrams:
        for downwards in (False, True):
            drawing = draw(diagram, downwards)
            if not drawing.is_broad:
                return drawing
    return drawing


def _lay_out(dot: str) -> list[list[str]]:
    """Run Graphviz, and return the words of each line of its plain output."""
    import pygraphviz

    graph = pygraphviz.AGraph(string=dot)
    try:
        plain = bytes(graph.draw(format="plain", prog="dot")).decode()
    finally:
        graph.close()
    return [line.split() for line in plain.replace("\\\n", "").splitlines()]


def _dot(diagram: Diagram, sizes: list[tuple[int, int]], downwards: bool) -> str:
    direction, leaves, enters = ("TB", "s", "n") if downwards else ("LR", "e", "w")
    gap = 0.6 if downwards else 1.1 if diagram.boxes[0].rows else 0.8
    lines = [
        f"digraph {{ rankdir={direction} nodesep=0.2 ranksep={gap}",
        'node [shape=box fixedsize=true label=""] edge [arrowhead=none]',
    ]
    for number, (box, (width, height)) in enumerate(zip(diagram.boxes, sizes, strict=True)):
        size = f"width={width / _POINTS_PER_INCH:.3f} height={height / _POINTS_PER_INCH:.3f}"
        lines.append(f"{number} [{_table(width, len(box.rows)) if box.rows else size}]")
    for number, arrow in enumerate(diagram.arrows):
        start = f"{arrow.start}:{_port(arrow.start_row)}{leaves}"
        end = f"{arrow.end}:{_port(arrow.end_row)}{leaves if arrow.start == arrow.end else enters}"
        lines.append(f'{start} -> {end} [color="#{number:06x}"]')  # the plain format has colors, but no ids
    return "\n".join([*lines, "}"])


def _table(width: int, rows: int) -> str:
    """Build empty table cells to attach arrows to. Record shapes would make Graphviz load system fonts."""
    heights = [2 * ROW_HEIGHT, *[ROW_HEIGHT] * rows]
    cells = "".join(
        f'<tr><td port="r{row}" width="{width}" height="{height}" fixedsize="true"></td></tr>'
        for row, height in enumerate(heights)
    )
    return f'shape=plain fixedsize=false label=<<table border="0" cellspacing="0">{cells}</table>>'


def _tip(arrow: Arrow, downwards: bool) -> str:
    if arrow.end_row is not None:  # a crow's foot
        return "m0-5l9 5-9 5" if arrow.start == arrow.end else "m0-5l-9 5 9 5"
    return "m-3.5-5l3.5 4.5 3.5-4.5" if downwards else TIP


def _port(row: int | None) -> str:
    return "" if row is None else f"r{row + 1}:"


def _height(box: Box) -> int:
    return ROW_HEIGHT * (2 + len(box.rows)) if box.rows else BOX_HEIGHT
