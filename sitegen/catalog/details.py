"""Each node type's declared details, as text. Only the details listed here are published."""

import math
import re

from sitegen.manifest.nodes import Node
from sitegen.phrases import phrase

_CONFIGS = {
    "incremental_strategy": "Strategy",
    "strategy": "Strategy",
    "unique_key": "Unique key",
    "updated_at": "Updated at",
    "check_cols": "Checked columns",
    "event_time": "Event time",
    "partition_by": "Partitioned by",
    "cluster_by": "Clustered by",
}
_METRIC_PARAMETERS = ("measure", "numerator", "denominator", "expr", "metrics", "window", "grain_to_date")
_LAYERS = {
    "staging": ("staging", "stg", "base", "bronze"),
    "intermediate": ("intermediate", "int", "silver"),
    "mart": ("marts", "mart", "fct", "fact", "dim", "gold"),
}
_LAYER_OF_WORD = {word: layer for layer, words in _LAYERS.items() for word in words}
_LAYER_OF_TYPE = {
    "semantic_model": "metric",
    "saved_query": "metric",
    "analysis": "model",
    "function": "model",
}


def layer_of_type(resource_type: str) -> str:
    return _LAYER_OF_TYPE.get(resource_type, resource_type)


def layer_of(node: Node) -> str:
    """Return the node's layer.

    A model's comes from its prefix, or else its nearest folder with a known name.
    """
    if node.resource_type != "model":
        return layer_of_type(node.resource_type)
    folders = [re.sub(r"^\d+[_-]", "", folder) for folder in reversed(node.fqn[1:-1])]
    words = [node.name.partition("_")[0], *folders]
    return next((_LAYER_OF_WORD[word.lower()] for word in words if word.lower() in _LAYER_OF_WORD), "model")


def version_age(node: Node) -> str:
    """Return "latest", "old" or "prerelease" for a versioned model."""
    if node.version is None or node.latest_version is None:
        return ""
    own, latest = str(node.version), str(node.latest_version)
    if own == latest:
        return "latest"
    try:
        return "old" if float(own) < float(latest) else "prerelease"
    except ValueError:
        return "old" if own < latest else "prerelease"


def details_of(node: Node) -> dict[str, str]:
    found: dict[str, object] = {
        label: node.config[key] for key, label in _CONFIGS.items() if node.config.get(key)
    }
    if node.resource_type == "model":
        found["Contract"] = node.config.enforces_contract and phrase("enforced")
        if node.version is not None:
            code = "latest_version" if node.version == node.latest_version else "other_version"
            found["Version"] = phrase(code, version=str(node.version), latest=str(node.latest_version))
    elif node.resource_type == "source":
        found |= {"Loader": node.loader, "Loaded at": node.loaded_at_field or node.loaded_at_query}
    elif node.resource_type in ("exposure", "metric"):
        found |= {"Type": node.type, "Maturity": node.maturity} | _metric_details(node)
    elif node.resource_type == "function":
        arguments = [
            f"{each['name']} {each.get('data_type')}" for each in node.details.get("arguments") or ()
        ]
        found |= {"Arguments": arguments, "Returns": (node.details.get("returns") or {}).get("data_type")}
    elif node.resource_type == "saved_query":
        parameters = node.details.query_params
        found |= {"Metrics": parameters.get("metrics"), "Grouped by": parameters.get("group_by")}
    return {label: as_text(value) for label, value in found.items() if value}


def plain_meta(meta: dict[str, object]) -> dict[str, object]:
    """Convert `meta` to JSON types: keys, dates and other YAML values become strings."""
    if not meta:
        return {}
    return {str(key): _plain(value) for key, value in meta.items()}


def as_text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key}: {as_text(item)}" for key, item in value.items() if item is not None)
    if isinstance(value, list | tuple):
        return ", ".join(map(as_text, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return plain_meta(value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)


def _metric_details(node: Node) -> dict[str, object]:
    parameters = node.details.type_params
    filters = node.details.filter.get("where_filters") or []
    found = {
        "Formula" if key == "expr" else key.replace("_", " ").capitalize(): _named(parameters.get(key))
        for key in _METRIC_PARAMETERS
    }
    return found | {
        "Filter": " and ".join(clause.get("where_sql_template", "").strip() for clause in filters)
    }


def _named(value: object) -> object:
    if isinstance(value, list):
        return [_named(item) for item in value]
    return value.get("name", value) if isinstance(value, dict) else value
