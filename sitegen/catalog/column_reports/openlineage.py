"""Column lineage as OpenLineage dataset events, each with a `columnLineage` facet."""

from collections import defaultdict
from datetime import UTC, datetime

from sitegen.catalog.column_reports.reports import Reporter
from sitegen.lineage.edges import OUTSIDE, ColumnLineage, ColumnRef, NodeLineage
from sitegen.version import VERSION

Json = dict[str, object]

_PRODUCER = f"urn:sitegen:{VERSION}"
_EVENT_SCHEMA = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/DatasetEvent"
_FACET_SCHEMA = (
    "https://openlineage.io/spec/facets/1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet"
)
_DIRECT = {"passthrough": "IDENTITY", "rename": "IDENTITY", "aggregate": "AGGREGATION"}
_INDIRECT = {"filter": "FILTER", "join": "JOIN", "group": "GROUP_BY", "sort": "SORT"}


class OpenLineageExport:
    def __init__(self, reporter: Reporter, namespace: str) -> None:
        self._reporter, self._namespace = reporter, namespace
        self._nodes = reporter.facts.manifest.nodes

    def events(self, node_ids: list[str]) -> list[Json]:
        """Return one event for each traced node, without what the site withholds.

        An untraced node gets none, because an empty facet would claim that it has no inputs.
        """
        lineage = self._reporter.lineage
        time = datetime.fromtimestamp(self._reporter.facts.generated_at, UTC).isoformat()
        return [
            {
                "eventTime": time,
                "producer": _PRODUCER,
                "schemaURL": _EVENT_SCHEMA,
                "dataset": self._dataset(key) | {"facets": {"columnLineage": self._facet(key, lineage[key])}},
            }
            for key in node_ids
            if key in lineage and lineage[key].status != "untraced" and not self._nodes[key].is_hidden
        ]

    def _dataset(self, node_id: str) -> Json:
        node = self._nodes.get(node_id)
        parts = (
            [node.database, node.schema, node.alias or node.name] if node else [node_id.removeprefix(OUTSIDE)]
        )
        return {"namespace": self._namespace, "name": ".".join(filter(None, parts))}

    def _input(self, source: ColumnRef, transformations: list[Json]) -> Json:
        return self._dataset(source.node) | {"field": source.column, "transformations": transformations}

    def _facet(self, node_id: str, traced: NodeLineage) -> Json:
        roles: dict[ColumnRef, list[Json]] = defaultdict(list)
        withheld = self._reporter.guard.withheld_columns.get(node_id, set())
        for edge in traced.indirect:
            roles[ColumnRef(edge.node, edge.column)].append(
                {"type": "INDIRECT", "subtype": _INDIRECT[edge.role]}
            )
        facet = {
            "_producer": _PRODUCER,
            "_schemaURL": _FACET_SCHEMA,
            "fields": {
                name: self._field(node_id, column)
                for name, column in traced.columns.items()
                if withheld.isdisjoint([name, *[source.column for source in column.inputs]])
            },
            "dataset": [
                self._input(source, how) for source, how in roles.items() if source.column not in withheld
            ],
        }
        return facet | (
            {"partial": self._reporter.guard.reason(node_id, traced.reason)} if traced.reason else {}
        )

    def _field(self, node_id: str, column: ColumnLineage) -> Json:
        transformation: Json = {
            "type": "DIRECT",
            "subtype": _DIRECT.get(column.kind, "TRANSFORMATION"),
            "description": self._reporter.guard.text(node_id, column.expression),
        }
        return {"inputFields": [self._input(source, [transformation]) for source in column.inputs]}
