"""Where personal data starts, and every column, metric, exposure and owner that it reaches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from sitegen.catalog.entries import Catalog, Entry, Owner
from sitegen.catalog.owners import distinct
from sitegen.lineage.edges import ColumnRef, column_key
from sitegen.manifest.graph import reachable

_BELOW_FIELDS = ("metric", "saved_query")
_MOST_JOINS = 2  # as in MetricFlow


class Spread(Struct, kw_only=True):
    """How far one marked column's values go. Lists of nodes have parents first."""

    origin: ColumnRef  # its column is "" where the name is not published
    is_gone: bool  # the column no longer exists
    columns: dict[str, list[str]]  # by node, without the origin; none for a metric or a saved query
    exposures: list[str]  # those that read a node that holds it
    untraced: list[str]  # nodes that read one that holds it, and may pass it on unseen
    possible_exposures: list[str]  # the others below those
    owners: list[Owner]  # of all of these


def find_spreads(catalog: Catalog) -> list[Spread]:
    """One for each origin, in the order of the DAG. A column that is marked again below one is no origin."""
    entries = catalog.entries
    holders: defaultdict[ColumnRef, dict[str, list[str]]] = defaultdict(dict)
    for entry in entries.values():
        for column in entry.columns:
            for origin in column.pii_origins:
                holders[origin].setdefault(entry.id, []).append(column.name)
    if not holders:
        return []
    reached = {
        ColumnRef(key, name.lower())
        for origin, held in holders.items()
        for key, names in held.items()
        if key != origin.node
        for name in names
    }
    finder = _SpreadFinder(entries)
    origins = [each for each in holders if column_key(each.node, each.column) not in reached]
    origins.sort(key=lambda origin: finder.ranks.get(origin.node, -1))
    return [finder.spread(origin, holders[origin]) for origin in origins]


class _SpreadFinder:
    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self._entries = entries
        self._children = {key: entry.children for key, entry in entries.items()}
        self._entities = {
            key: [(each.name.lower(), each.type) for each in entry.columns if each.type.endswith("entity")]
            for key, entry in entries.items()
            if entry.type == "semantic_model"
        }
        self.ranks = {key: number for number, key in enumerate(entries)}

    def spread(self, origin: ColumnRef, held: dict[str, list[str]]) -> Spread:
        entries, is_gone = self._entries, self._is_gone(origin)
        if origin.node in entries:
            held[origin.node] = [name for name in held.get(origin.node, ()) if name != origin.column]
        sources = {key for key, names in held.items() if names or not is_gone}
        held |= dict(self._semantic_readers(origin, held, sources))
        sources |= held.keys() - {origin.node}
        readers = {child for key in sources for child in self._children[key]}
        untraced = [key for key in self._in_order(readers) if _may_pass_on_unseen(entries[key])]
        exposures = self._exposures(readers)
        possible = self._exposures(reachable(self._children, untraced).difference(exposures))
        nodes = self._in_order(held)
        return Spread(
            origin=origin,
            is_gone=is_gone,
            columns={key: held[key] for key in nodes if held[key] or key != origin.node},
            exposures=exposures,
            untraced=untraced,
            possible_exposures=possible,
            owners=distinct(
                owner for key in (*exposures, *possible, *nodes) for owner in entries[key].owners
            ),
        )

    def _is_gone(self, origin: ColumnRef) -> bool:
        entry = self._entries.get(origin.node)
        if entry is None or not origin.column:
            return entry is None
        column = next((each for each in entry.columns if each.name.lower() == origin.column.lower()), None)
        return column.missing if column else bool(entry.exists)

    def _semantic_readers(
        self, origin: ColumnRef, held: Mapping[str, list[str]], sources: set[str]
    ) -> Iterator[tuple[str, list[str]]]:
        """Yield the semantic models' fields that hold it, and the metrics and queries that can show them."""
        waiting = self._in_order(child for key in sources for child in self._children[key])
        waiting = [key for key in waiting if self._entries[key].type == "semantic_model"]
        refs = {origin, *(ColumnRef(key, name) for key, names in held.items() for name in names)}
        for key in waiting:
            if fields := [
                each.name for each in self._entries[key].columns if not refs.isdisjoint(each.inputs)
            ]:
                yield key, fields
                # A metric can be grouped by any dimension of its semantic model, or of one that it joins.
                kinds = {each.type for each in self._entries[key].columns if each.name in fields}
                is_joinable = not all(kind.endswith("measure") for kind in kinds)
                below = reachable(self._children, [key, *(self._joined_to(key) if is_joinable else ())])
                yield from ((each, []) for each in below if self._entries[each].type in _BELOW_FIELDS)

    def _joined_to(self, semantic_model: str) -> set[str]:
        """Return the semantic models that reach this one through entities."""
        found = {semantic_model}
        for _ in range(_MOST_JOINS):
            keys = {name for key in found for name, kind in self._entities[key] if kind != "foreign entity"}
            found |= {key for key, own in self._entities.items() if any(name in keys for name, _ in own)}
        return found

    def _exposures(self, node_ids: Iterable[str]) -> list[str]:
        return self._in_order(key for key in node_ids if self._entries[key].type == "exposure")

    def _in_order(self, node_ids: Iterable[str]) -> list[str]:
        return sorted(set(node_ids), key=self.ranks.__getitem__)


def _may_pass_on_unseen(entry: Entry) -> bool:
    is_unclear = entry.lineage_status in ("partial", "untraced") or entry.columns_withheld > 0
    return (is_unclear or bool(entry.code and entry.code.from_rows)) and entry.type != "exposure"
