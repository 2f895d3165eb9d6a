"""Nodes that are declared but never run (exposures, metrics, semantic models, saved queries), and groups."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sitegen.errors import did_you_mean
from sitegen.manifest.details import NodeDetails
from sitegen.manifest.nodes import Group, Node, ResourceType
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.project.nodes.builder import NodeBuilder, declared_node
from sitegen.project.nodes.properties import PropertiesEntry
from sitegen.project.yaml_entry import YamlEntry
from sitegen.templating.settings import holds_environment

_EXPOSURE_TYPES = ("dashboard", "notebook", "analysis", "ml", "application")


def _consumer(kind: ResourceType, described: PropertiesEntry, builder: NodeBuilder) -> Node:
    entry = described.entry
    node = declared_node(kind, described)
    node.label = entry.text("label") or None
    top_level = {key: entry.values[key] for key in ("meta", "tags") if entry.get(key)}
    builder.configure(node, [top_level, entry.mapping("config")])
    return node


def _owner(entry: YamlEntry) -> JsonObject:
    return {"email": None, "name": None} | entry.mapping("owner")


def _public(value: object) -> Any:
    """Drop a value that came from `env_var`. Groups have no `environment_keys` to keep it off the site."""
    return None if holds_environment(value) else value


def group(described: PropertiesEntry) -> Group:
    name, package = described.entry.text("name"), described.package.name
    return Group(
        unique_id=f"group.{package}.{name}",
        name=name,
        package_name=package,
        original_file_path=described.file.path,
        description=_public(described.description() or None),
        owner={key: _public(value) for key, value in _owner(described.entry).items()},
    )


def exposure(described: PropertiesEntry, builder: NodeBuilder) -> Node:
    entry = described.entry
    node = _consumer("exposure", described, builder)
    node.type, node.owner = entry.required("type"), _owner(entry)
    if node.type not in _EXPOSURE_TYPES:
        cause = f"An exposure's `type` must be one of {', '.join(_EXPOSURE_TYPES)}."
        raise entry.error(cause, "type", did_you_mean(node.type, _EXPOSURE_TYPES))
    node.url, node.maturity = entry.text("url") or None, entry.text("maturity") or None
    metrics: list[list[str]] = []
    context = builder.context(node)
    context.names["metric"] = lambda *names: metrics.append(list(names))
    builder.depend_on(context, entry.names("depends_on"))
    node.details.metrics = metrics
    return node


def semantic_model(described: PropertiesEntry, builder: NodeBuilder) -> Iterator[Node]:
    """Yield the semantic model, then a metric for each measure that has `create_metric`."""
    entry = described.entry
    node = _consumer("semantic_model", described, builder)
    builder.depend_on(builder.context(node), [entry.required("model")])

    def listed(key: str, *fields: str) -> list[JsonObject]:
        return [
            {"name": each.required("name"), fields[0]: each.required(fields[0]).lower()}
            | {"description": described.description(each) or None, "label": each.get("label")}
            | {"expr": each.text("expr") or None}
            | {field: each.values[field] for field in fields[1:] if field in each}
            for each in entry.entries(key)
        ]

    node.details = NodeDetails(
        model=entry.text("model"),
        node_relation=None,
        defaults=entry.get("defaults"),
        primary_entity=entry.get("primary_entity"),
        entities=listed("entities", "type", "role"),
        dimensions=listed("dimensions", "type", "is_partition", "type_params"),
        measures=listed("measures", "agg", "create_metric", "agg_params", "agg_time_dimension"),
    )
    yield node
    for measure in entry.entries("measures"):
        if measure.get("create_metric"):
            simple = {"type": "simple", "type_params": {"measure": measure.text("name")}, "config": None}
            yield metric(replace(described, entry=measure.updated(simple)), builder)


def _filter(value: object) -> JsonObject | None:
    templates = value if isinstance(value, list) else [value]
    return {"where_filters": [{"where_sql_template": text} for text in templates]} if value else None


def _input(value: Any, entry: YamlEntry) -> JsonObject | None:
    """Read a metric's input measure or metric, given as a name or as a mapping."""
    if not isinstance(value, dict):
        return value and {"name": str(value), "filter": None, "alias": None}
    given = YamlEntry(value, entry.path)
    return {
        "name": given.required("name"),
        "filter": _filter(given.get("filter")),
        "alias": given.get("alias"),
    }


def _window(entry: YamlEntry) -> JsonObject | None:
    """Read a `window` such as `7 days`."""
    if not (text := entry.text("window")):
        return None
    count, _, unit = text.lower().partition(" ")
    if not count.isdecimal() or not unit:
        raise entry.error(f"A `window` is a number and a unit, such as '7 days', not '{text}'.", "window")
    return {"count": int(count), "granularity": unit.removesuffix("s")}


def _type_params(given: YamlEntry, metric_type: str) -> JsonObject:
    params: JsonObject = {
        key: _input(given.get(key), given) for key in ("measure", "numerator", "denominator")
    }
    conversion, cumulative = given.child("conversion_type_params"), given.child("cumulative_type_params")
    measures = [
        params["measure"],
        *(_input(conversion.get(f"{role}_measure"), given) for role in ("base", "conversion")),
    ]
    span = {"window": _window(given), "grain_to_date": given.get("grain_to_date")}
    accumulation = {
        "window": _window(cumulative) or span["window"],
        "grain_to_date": cumulative.get("grain_to_date", span["grain_to_date"]),
        "period_agg": cumulative.text("period_agg", "first"),
    }
    return (
        params
        | span
        | {
            "metrics": [_input(each, given) for each in given.items("metrics")],
            "expr": given.text("expr") or None,
            "input_measures": list(filter(None, measures)),
            "cumulative_type_params": accumulation if metric_type == "cumulative" else None,
            "conversion_type_params": None,
        }
    )


def metric(described: PropertiesEntry, builder: NodeBuilder) -> Node:
    entry = described.entry
    node = _consumer("metric", described, builder)
    node.type, node.label = entry.required("type").lower(), node.label or node.name
    node.details = NodeDetails(
        type_params=_type_params(entry.child("type_params"), node.type), filter=_filter(entry.get("filter"))
    )
    return node


def saved_query(described: PropertiesEntry, builder: NodeBuilder) -> Node:
    query = described.entry.child("query_params")
    node = _consumer("saved_query", described, builder)
    params = {
        "metrics": query.names("metrics"),
        "group_by": query.names("group_by"),
        "where": _filter(query.get("where")),
    }
    node.details = NodeDetails(query_params=params, exports=[])
    return node
