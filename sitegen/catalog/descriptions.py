"""The Catalog's last step: adding what the project's authors wrote to a Catalog that was made without it.

The steps before it are never given a description, so their work stands when one is edited.
"""

from collections.abc import Iterable, Mapping
from functools import cache

from msgspec.structs import replace

from sitegen.catalog.columns import ColumnsByName
from sitegen.catalog.entries import Catalog, ColumnEntry, Entry
from sitegen.catalog.inheritance import copied_from, inherited_descriptions
from sitegen.catalog.overviews import package_overviews, project_overview
from sitegen.catalog.privacy.declarations import publishable
from sitegen.interrupting import interruptible
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.manifest.nodes import Manifest


def with_descriptions(catalog: Catalog, manifest: Manifest, lineage: Mapping[str, NodeLineage]) -> Catalog:
    describer = _Describer(catalog, manifest, lineage, catalog.entries)
    former = {key: describer.entry(entry) for key, entry in catalog.former.entries.items()}
    return replace(
        catalog,
        overview=project_overview(manifest),
        package_overviews=package_overviews(manifest, catalog.entries.values()),
        entries={key: describer.entry(entry) for key, entry in interruptible(catalog.entries.items())},
        former=replace(catalog.former, entries=former),
    )


def described_entry(
    node_id: str, catalog: Catalog, manifest: Manifest, lineage: Mapping[str, NodeLineage]
) -> Entry:
    """One entry of `with_descriptions`, at the cost of only the nodes whose columns it copies."""
    needed = copied_from(node_id, lineage) & catalog.entries.keys()
    return _Describer(catalog, manifest, lineage, needed).entry(catalog.entries[node_id])


class _Describer:
    def __init__(
        self, catalog: Catalog, manifest: Manifest, lineage: Mapping[str, NodeLineage], ids: Iterable[str]
    ) -> None:
        public = publishable(replace(manifest, nodes={key: manifest.nodes[key] for key in ids}))
        self._nodes = public.nodes
        self._inherited = inherited_descriptions(public, {k: lineage[k] for k in self._nodes if k in lineage})
        self._columns = cache(lambda node_id: ColumnsByName(catalog.entries[node_id].columns))

    def entry(self, entry: Entry) -> Entry:
        """So far its descriptions are the warehouse's comments, which stay where nothing is written."""
        if entry.hidden:
            return entry
        node, written = self._nodes[entry.id], {}
        for documented in node.columns.values():
            if documented.description and (column := self._columns(entry.id).find(documented.name)):
                written[column.name] = documented.description
        return replace(
            entry,
            line=node.line,
            description=node.description or node.source_description or entry.description,
            source_description=node.source_description,
            columns=[self._column(entry.id, column, written.get(column.name)) for column in entry.columns],
        )

    def _column(self, node_id: str, column: ColumnEntry, written: str | None) -> ColumnEntry:
        if written:
            return replace(column, description=written)
        if column.description or not (found := self._inherited.get(ColumnRef(node_id, column.name.lower()))):
            return column
        spelled = self._columns(found.origin.node).find(found.origin.column)
        origin = ColumnRef(found.origin.node, spelled.name) if spelled else found.origin
        return replace(column, description=found.description, inherited_from=origin)
