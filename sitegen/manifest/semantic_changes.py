"""Whether a metric, semantic model or saved query is defined otherwise than in an earlier manifest."""

from sitegen.manifest.nodes import Node

_DEFINED_BY = {
    "metric": ("type_params", "filter", "time_granularity"),
    "semantic_model": ("entities", "dimensions", "measures", "defaults", "primary_entity"),
    "saved_query": ("query_params",),
}
_DERIVED = ("input_measures", "metadata", "create_metric")  # dbt works these out, or does not record them


def is_redefined(new: Node, old: Node) -> bool:
    return _definition(new) != _definition(old)


def _definition(node: Node) -> object:
    parts = {key: node.details.get(key) for key in _DEFINED_BY.get(node.resource_type, ())}
    exports = [(each["name"], each.get("unrendered_config")) for each in node.details.get("exports", ())]
    return _written(parts | {"exports": exports})


def _written(value: object) -> object:
    """Without the empty defaults, of which each version of dbt and of sitegen writes its own."""
    if isinstance(value, dict):
        items = ((key, _written(item)) for key, item in value.items() if key not in _DERIVED)
        return {key: item for key, item in items if item is not None} or None
    if isinstance(value, list | tuple):
        return [_written(item) for item in value] or None
    return None if value is None or value is False or value == "" else str(value)
