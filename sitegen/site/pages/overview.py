"""The home page's diagram of the whole DAG: by node, or by folder for a large project."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from sitegen.catalog.entries import STATES, TROUBLE, Entry
from sitegen.catalog.health import worst
from sitegen.site.drawing.diagram import Arrow, Box, Diagram
from sitegen.site.language.messages import _, number
from sitegen.site.links import Links
from sitegen.site.text.node_words import SECTION_WORDS, counted_nodes
from sitegen.site.urls import SECTIONS, listed_folders, listing_url

_COUNTABLE = ("model", "source", "seed", "snapshot", "exposure", "metric")
_WHOLE_DAG = 48
_GROUPS, _GROUP_ARROWS = 20, 40


def overviews(entries: Mapping[str, Entry], links: Links, project: str) -> list[Diagram]:
    """Return candidate diagrams, the most detailed first: by node, then by ever shallower folders."""
    diagrams = []
    linked = [entry for entry in entries.values() if entry.parents or entry.children] or [*entries.values()]
    if 0 < len(linked) <= _WHOLE_DAG:
        places = {entry.id: place for place, entry in enumerate(linked)}
        arrows = [Arrow(places[p], places[e.id], links[p].trouble) for e in linked for p in e.parents]
        diagrams.append(Diagram([links[entry.id].box() for entry in linked], arrows))
    for depth in (3, 2, 1) if len(linked) > 1 and any(not entry.hidden for entry in linked) else ():
        grouped = _grouped(entries, links, _grouping(depth, project))
        if depth == 1 or (len(grouped.boxes) <= _GROUPS and len(grouped.arrows) <= _GROUP_ARROWS):
            diagrams.append(grouped)
    return diagrams


def _grouping(depth: int, project: str) -> Callable[[Entry], tuple[str, str]]:
    def title_and_url(entry: Entry) -> tuple[str, str]:
        if entry.hidden:
            return _("Hidden"), ""
        if entry.type != "model":
            section = SECTIONS[entry.type]
            return SECTION_WORDS[section], listing_url(section)
        folders = listed_folders(entry, project)[: depth + (entry.package != project)]
        return "/".join(folders[entry.package == project :] or folders), listing_url("folders", *folders)

    return title_and_url


def _grouped(
    entries: Mapping[str, Entry], links: Links, group_of: Callable[[Entry], tuple[str, str]]
) -> Diagram:
    members: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in entries.values():
        if entry.parents or entry.children or not entry.hidden:
            members[group_of(entry)].append(entry)
    places = {entry.id: place for place, group in enumerate(members.values()) for entry in group}
    troubles: dict[tuple[int, int], set[str]] = defaultdict(set)
    for entry in entries.values():
        for parent in entry.parents:
            troubles[places[parent], places[entry.id]].add(links[parent].trouble)
    boxes = [_group_box(title, url, group) for (title, url), group in members.items()]
    arrows = [
        Arrow(start, end, next((status for status in ("fail", "warn") if status in carried), ""))
        for (start, end), carried in sorted(troubles.items())
        if start != end
    ]
    return Diagram(boxes, arrows)


def _group_box(title: str, url: str, members: list[Entry]) -> Box:
    troubled = [entry.health for entry in members if entry.health.status in TROUBLE]
    changed = sum(bool(entry.change) for entry in members)
    notes = [
        counted_nodes(len(members), members[0].type if url and members[0].type in _COUNTABLE else "node"),
        *([_("{count} in trouble", count=number(len(troubled)))] if troubled else []),
        *([_("{count} changed", count=number(changed))] if changed else []),
    ]
    layers = {entry.layer for entry in members}
    return Box(
        title=title or "models",
        caption=" · ".join(notes),
        url=url,
        layer=layers.pop() if len(layers) == 1 else "model",
        status=worst(health.status for health in troubled) if troubled else "",
        state=min((health.state for health in troubled), key=STATES.index, default=""),
        change="changed" if changed else "",
    )
