"""Changes to semantic models' fields, to metrics and to saved queries."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from sitegen.catalog.diff.baseline import ColumnState, digest
from sitegen.catalog.diff.pair import NodePair
from sitegen.catalog.diff.report import Change
from sitegen.catalog.metrics.definitions import Definition, Filter
from sitegen.catalog.metrics.filters import read_filters
from sitegen.catalog.metrics.layer import Field, SemanticLayer
from sitegen.manifest.nodes import Node
from sitegen.phrases import phrase
from sitegen.sqltext import code_tokens

OUTSIDE_READERS = phrase("outside_readers")


def field_digests(layer: SemanticLayer, model: Node) -> dict[str, str]:
    """Return a digest of what each field computes, by its name in lower case."""
    grains = {
        each["name"].lower(): (each.get("type_params") or {}).get("time_granularity")
        for each in model.details.dimensions
    }
    return {
        name: _digest([_field_meaning(field), grains.get(name)])
        for name, field in layer.fields[model.unique_id].items()
    }


def definition_digest(layer: SemanticLayer, node: Node) -> str:
    """Return a digest of what the node computes, apart from its fields, labels and layout."""
    if node.resource_type == "metric":
        return _digest(_metric_meaning(layer.definitions[node.unique_id]))
    if node.resource_type == "semantic_model":
        return _digest([node.depends_on.nodes, node.details.primary_entity])
    asked = node.details.query_params
    listed = [
        [_tokens(str(each)) for each in asked.get(key) or ()] for key in ("metrics", "group_by", "order_by")
    ]
    return _digest([listed, _filters(read_filters(asked.get("where"))), asked.get("limit")])


def semantic_changes(pair: NodePair) -> Iterator[tuple[Change, ColumnState | None]]:
    old, new = pair.old, pair.new
    is_redefined = old.definition != new.definition if old.definition else old.code != new.code
    if is_redefined:
        shown = (old.formula, new.formula) if old.formula else ("", "")
        yield pair.change(f"{new.type}_changed", "values", phrase("redefined"), shown=shown), None
    if not old.reason and (failure := _failure(pair, is_redefined)):
        yield failure, None
    for before, after in pair.kept_columns:
        if before.fingerprint != after.fingerprint if before.fingerprint else before.formula != after.formula:
            kind, shown = f"{_kind(after)}_changed", (before.formula, after.formula)
            yield pair.change(kind, "values", phrase("redefined"), after, shown), after
    for key, field in pair.old_columns.items():
        if key not in pair.new_columns:
            change = pair.change(f"{_kind(field)}_removed", "safe", phrase("removed"), field)
            change.cannot_be_safe(OUTSIDE_READERS)
            yield change, field
    for key, field in pair.new_columns.items():
        if key not in pair.old_columns:
            yield pair.change(f"{_kind(field)}_added", "safe", phrase("added"), field), field


def _failure(pair: NodePair, is_edited: bool) -> Change | None:
    """Return a change if a metric or saved query names something that was not found.

    That is certain only if the same definition used to resolve, since not every join path is followed here.
    """
    if not pair.new.reason or pair.new.type == "semantic_model":
        return None
    summary = phrase("semantic_part_missing")
    return (
        pair.change("sql_changed", "unknown", summary)
        if is_edited
        else pair.change("sql_broken", "breaking", summary)
    )


def _kind(field: ColumnState) -> str:
    """Its declared type is such as "sum measure". A baseline of revision 1 has none."""
    return field.declared_type.rpartition(" ")[2] or "field"


def _field_meaning(field: Field) -> object:
    measure = field.measure and replace(field.measure, table="", expression="")
    return [field.kind, field.type, _tokens(field.expression or field.name), measure]


def _metric_meaning(metric: Definition) -> Definition:
    """A change to a measure is reported at the measure."""
    inputs = [replace(each, label="", measure=None, filters=_filters(each.filters)) for each in metric.inputs]
    expression = _tokens(metric.expression)
    return replace(metric, label="", inputs=inputs, filters=_filters(metric.filters), expression=expression)


def _filters(filters: list[Filter]) -> list[Filter]:
    return sorted((replace(each, sql=_tokens(each.sql)) for each in filters), key=lambda each: each.sql)


def _tokens(sql: str) -> str:
    return " ".join(token.keyword or token.text for token in code_tokens(sql))


def _digest(value: object) -> str:
    return digest(msgspec.json.encode(value, enc_hook=str).decode())
