"""Which part of the DAG a page draws."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from sitegen.catalog.entries import TROUBLE, Entry
from sitegen.catalog.health import worst
from sitegen.site.diagram import FITS, Arrow, Box, Diagram, Drawing, draw, text_width
from sitegen.site.links import Links, explorer_url
from sitegen.site.urls import SECTIONS, listing_url

NEIGHBOURS_DRAWN = 8  # on each side
_SECOND_HOP = 6  # the most that it may add on one side
_WHOLE_DAG = 48
_GROUPS, _GROUP_ARROWS = 20, 40
_BOX_OVERHEAD = 78  # a box's padding and the arrow after it


def neighbourhood(entry: Entry, entries: Mapping[str, Entry], links: Links) -> Diagram:
    """One hop each way, and a second where the page has room for it."""
    near = {"parents": _first(entry.parents, links), "children": _first(entry.children, links)}
    used = sum(_rank_width(rank, links) for rank in ([entry.id], *near.values()))
    shown = dict.fromkeys([entry.id, *near["parents"], *near["children"]])
    for side, ids in near.items():
        if sum(len(getattr(entries[key], side)) for key in ids) > 4 * _SECOND_HOP:
            continue
        far = {other: None for key in ids for other in getattr(entries[key], side) if other not in shown}
        if len(far) <= _SECOND_HOP and used + _rank_width(far, links) <= FITS:
            used += _rank_width(far, links)
            shown |= far
    places = {key: place for place, key in enumerate(shown)}
    boxes = [links[key].box(focus=key == entry.id) for key in shown]
    # Arrows between neighbours of one side would only stretch the drawing.
    ranks = dict.fromkeys(near["parents"], -1) | dict.fromkeys(near["children"], 1) | {entry.id: 0}
    arrows = [
        Arrow(places[parent], places[key], links[parent].trouble)
        for key in shown
        for parent in entries[key].parents
        if parent in places and _is_next(ranks.get(parent, -2), ranks.get(key, 2))
    ]
    for side, ids in near.items():
        if more := len(getattr(entry, side)) - len(ids):
            arrows.append(Arrow(len(boxes), 0) if side == "parents" else Arrow(0, len(boxes)))
            boxes.append(Box(title=f"{more:,} more", caption="Open the explorer", url=explorer_url(entry.id)))
    return Diagram(boxes, arrows)


def _is_next(parent_rank: int, child_rank: int) -> bool:
    return child_rank == parent_rank + 1


def _first(ids: list[str], links: Links) -> list[str]:
    if len(ids) <= NEIGHBOURS_DRAWN:
        return ids
    telling = sorted(ids, key=lambda key: (links[key].status not in TROUBLE, links[key].layer != "exposure"))
    return telling[: NEIGHBOURS_DRAWN - 1]


def _rank_width(ids: Iterable[str], links: Links) -> float:
    return max((max(text_width(links[key].name), 90) + _BOX_OVERHEAD for key in ids), default=0)


def overviews(entries: Mapping[str, Entry], links: Links, project: str) -> list[Diagram]:
    """Ways to draw the whole project, the most detailed first: by node, then by ever shallower folders."""
    diagrams = []
    linked = [entry for entry in entries.values() if entry.parents or entry.children] or list(
        entries.values()
    )
    if 0 < len(linked) <= _WHOLE_DAG:
        places = {entry.id: place for place, entry in enumerate(linked)}
        arrows = [Arrow(places[p], places[e.id], links[p].trouble) for e in linked for p in e.parents]
        diagrams.append(Diagram([links[entry.id].box() for entry in linked], arrows))
    for depth in (3, 2, 1) if entries else ():
        grouped = _grouped(entries, _grouping(depth, project))
        if depth == 1 or (len(grouped.boxes) <= _GROUPS and len(grouped.arrows) <= _GROUP_ARROWS):
            diagrams.append(grouped)
    return diagrams


def draw_best(diagrams: list[Diagram]) -> Drawing:
    """The first that fits the page, across or else downwards."""
    for diagram in diagrams:
        for downwards in (False, True):
            drawing = draw(diagram, downwards)
            if not drawing.is_broad:
                return drawing
    return drawing


def _grouping(depth: int, project: str) -> Callable[[Entry], tuple[str, str]]:
    def title_and_url(entry: Entry) -> tuple[str, str]:
        if entry.hidden:
            return "Hidden", ""
        if entry.type != "model":
            section = SECTIONS[entry.type]
            return section.replace("-", " ").capitalize(), listing_url(section)
        folders = folder_of(entry, project)[: depth + (entry.package != project)]
        return "/".join(folders[entry.package == project :] or folders), listing_url("folders", *folders)

    return title_and_url


def folder_of(entry: Entry, project: str) -> list[str]:
    """A package's folders are listed under its name."""
    return [*([] if entry.package == project else [entry.package]), *filter(None, entry.folder.split("/"))]


def _grouped(entries: Mapping[str, Entry], group_of: Callable[[Entry], tuple[str, str]]) -> Diagram:
    members: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries.values():
        members[group_of(entry)].append(entry)
    places = {entry.id: place for place, group in enumerate(members.values()) for entry in group}
    pairs = {(places[parent], places[entry.id]) for entry in entries.values() for parent in entry.parents}
    boxes = [_group_box(title, url, group) for (title, url), group in members.items()]
    return Diagram(boxes, [Arrow(start, end) for start, end in sorted(pairs) if start != end])


def _group_box(title: str, url: str, members: list[Entry]) -> Box:
    troubled = [entry.health.status for entry in members if entry.health.status in TROUBLE]
    changed = sum(bool(entry.change) for entry in members)
    notes = [
        f"{len(members):,} {'model' if members[0].type == 'model' else 'node'}{'s' * (len(members) != 1)}",
        *([f"{len(troubled):,} in trouble"] if troubled else []),
        *([f"{changed:,} changed"] if changed else []),
    ]
    layers = {entry.layer for entry in members}
    return Box(
        title=title or "models",
        caption=" · ".join(notes),
        url=url,
        layer=layers.pop() if len(layers) == 1 else "model",
        status=worst(troubled) if troubled else "",
        change="changed" if changed else "",
    )
