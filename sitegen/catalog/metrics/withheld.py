"""The semantic layer's lineage as it may be published, where definitions hold values from the environment."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from sitegen.catalog.known_columns import columns_of
from sitegen.catalog.metrics.layer import SemanticLayer
from sitegen.catalog.metrics.tracing import trace_semantic_layer
from sitegen.catalog.privacy.masking import VALUE_MASK
from sitegen.lineage.edges import ColumnRef, NodeLineage
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.results import Table
from sitegen.phrases import phrase

WITHHELD = phrase("definition_withheld")
_FROM_A_DOUBT = phrase("from_partial_metric")
_HIDES_NO_EDGE = re.compile(r"details\.\w+\.\d+\.(expr|description|label|config|meta)\b")


def public_semantic_lineage(
    public: SemanticLayer,
    manifest: Manifest,
    tables: Mapping[str, Table] | None,
    lineage: Mapping[str, NodeLineage],
) -> dict[str, NodeLineage]:
    """As in masked SQL, a masked field keeps its edges. A node that is `traced` may still have a `reason`."""
    traced = trace_semantic_layer(public, tables, lineage)
    private = {
        key: paths
        for key in traced
        if (paths := [path for path in manifest.nodes[key].environment_keys if path.startswith("details.")])
    }
    real = trace_semantic_layer(SemanticLayer(manifest), tables, lineage) if private else traced
    masked: set[ColumnRef] = set()
    for key, own in traced.items():  # inputs come first
        for field in public.fields.get(key, {}).values():
            if field.expression == VALUE_MASK and field.name in own.columns:
                masked.add(ColumnRef(key, field.name))
                if found := real[key].columns.get(field.name):
                    inputs = [r for r in found.inputs if r.column in columns_of(r.node, tables, lineage)[0]]
                    own.columns[field.name] = replace(own.columns[field.name], kind=found.kind, inputs=inputs)
        reasons = {traced[ref.node].reason for ref in own.reads if ref.node in public.definitions} - {None}
        if own.status != real[key].status or not all(map(_HIDES_NO_EDGE.match, private.get(key, ()))):
            own.status, own.reason = "partial", WITHHELD
        elif own.reason is None and (key in private or WITHHELD in reasons or masked & set(own.reads)):
            own.reason = WITHHELD
        elif own.reason is None and reasons:
            own.reason = _FROM_A_DOUBT
    return traced
