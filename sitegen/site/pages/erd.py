"""Foreign keys as entity-relationship diagrams, each small enough to read."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from msgspec import Struct, structs

from sitegen.catalog.entries import TROUBLE, Entry, Relationship
from sitegen.manifest.graph import reachable
from sitegen.site.drawing.diagram import Arrow, Box, Diagram
from sitegen.site.language.messages import _
from sitegen.site.links import Link, Links

KEYS_PER_DIAGRAM = 20
_TYPE_LENGTH = 14


class Cluster(Struct):
    title: str
    diagram: Diagram
    keys: list[tuple[Link, Link, Relationship]]  # child, parent, key


def clusters(keys: list[Relationship], entries: Mapping[str, Entry], links: Links) -> list[Cluster]:
    """Group connected tables into diagrams, biggest first. A large group is split by referenced table."""
    groups = []
    for connected in sorted(_components(keys), key=len, reverse=True):
        connected.sort(key=lambda key: (key.parent, key.child))
        groups += [connected[n : n + KEYS_PER_DIAGRAM] for n in range(0, len(connected), KEYS_PER_DIAGRAM)]
    return [_cluster(group, entries, links) for group in groups]


def _components(keys: list[Relationship]) -> list[list[Relationship]]:
    neighbours = defaultdict(list)
    for key in keys:
        neighbours[key.child].append(key.parent)
        neighbours[key.parent].append(key.child)
    leaders: dict[str, str] = {}
    components = defaultdict(list)
    for key in keys:
        if key.child not in leaders:
            leaders |= dict.fromkeys(reachable(neighbours, [key.child]), key.child)
        components[leaders[key.child]].append(key)
    return list(components.values())


def _cluster(keys: list[Relationship], entries: Mapping[str, Entry], links: Links) -> Cluster:
    rows: dict[str, dict[str, None]] = defaultdict(dict)
    for key in keys:
        rows[key.parent][_joined(key.parent_columns)] = None
    for key in keys:
        rows[key.child][_joined(key.child_columns)] = None
    places = {node_id: place for place, node_id in enumerate(rows)}
    arrows = [
        Arrow(
            places[key.parent],
            places[key.child],
            key.status if key.status in TROUBLE else "",
            list(rows[key.parent]).index(_joined(key.parent_columns)),
            list(rows[key.child]).index(_joined(key.child_columns)),
        )
        for key in keys
    ]
    boxes = [_table(entries[node_id], links[node_id], list(names)) for node_id, names in rows.items()]
    hub = Counter(node_id for key in keys for node_id in (key.parent, key.child)).most_common(1)[0][0]
    listed = [(links[key.child], links[key.parent], key) for key in keys]
    return Cluster(links[hub].name, Diagram(boxes, arrows), listed)


def _joined(columns: tuple[str, ...]) -> str:
    return ", ".join(columns) or _("primary key")


def _table(entry: Entry, link: Link, names: list[str]) -> Box:
    types = {column.name: column.type.lower()[:_TYPE_LENGTH] for column in entry.columns}
    rows = tuple((name[:48], types.get(name, "")) for name in names)
    return structs.replace(link.box(), rows=rows, status="")
