"""Nodes that are declared but never run (exposures, metrics, semantic models, saved queries), and groups."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from sitegen.errors import did_you_mean
from sitegen.manifest.details import NodeDetails
from sitegen.manifest.nodes import Group, Node, ResourceType
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.project.nodes.builder import NodeBuilder, declared_node
from sitegen.project.nodes.metric_params import (
    aggregation,
    flat_type_params,
    non_additive,
    type_params,
    where_filters,
)
from sitegen.project.nodes.properties import PropertiesEntry
from sitegen.project.yaml_entry import YamlEntry
from sitegen.templating.settings import holds_environment

_EXPOSURE_TYPES = ("dashboard", "notebook", "analysis", "ml", "application")
_METRIC_TYPES = ("simple", "ratio", "derived", "cumulative", "conversion")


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
    node.tags = node.config.tags = sorted(node.tags)
    # Only here does dbt take a `meta` that has no `+` for a config, and not for a folder.
    node.meta = node.config.meta = described.package.settings.child("exposures").mapping("meta") | node.meta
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
            | ({"config": {"meta": meta}} if (meta := each.child("config").mapping("meta")) else {})
            for each in entry.entries(key)
        ]

    node.details = NodeDetails(
        model=entry.text("model"),
        node_relation=None,
        defaults=entry.mapping("defaults") or None,
        primary_entity=entry.text("primary_entity") or None,
        entities=listed("entities", "type", "role"),
        dimensions=listed("dimensions", "type", "is_partition", "type_params"),
        measures=listed("measures", "agg", "agg_time_dimension"),
    )
    for read, given in zip(node.details.measures, entry.entries("measures"), strict=True):
        read["agg"] = aggregation(given, "measure")
        if given.get("agg_params"):
            read["agg_params"] = given.mapping("agg_params")
        if given.get("non_additive_dimension"):
            read["non_additive_dimension"] = non_additive(given, "window_choice", "window_groupings")
    yield node
    for measure in entry.entries("measures"):
        if measure.get("create_metric"):
            name, meta = measure.text("name"), node.meta | measure.child("config").mapping("meta")
            simple = {
                "type": "simple",
                "type_params": {"measure": name, "expr": measure.text("expr") or name},
                "config": {"enabled": node.config.enabled, "meta": meta},
            }
            yield metric(replace(described, entry=measure.updated(simple)), builder)


def metric(described: PropertiesEntry, builder: NodeBuilder) -> Node:
    entry = described.entry
    node = _consumer("metric", described, builder)
    node.type, node.label = entry.required("type").lower(), node.label or node.name
    if node.type not in _METRIC_TYPES:
        cause = f"A metric's `type` must be one of {', '.join(_METRIC_TYPES)}."
        raise entry.error(cause, "type", did_you_mean(node.type, _METRIC_TYPES))
    is_flat = "type_params" not in entry
    node.details = NodeDetails(
        type_params=flat_type_params(entry, node.type)
        if is_flat
        else type_params(entry.child("type_params"), node.type),
        filter=where_filters(entry, "filter"),
        time_granularity=entry.text("time_granularity") or None,
    )
    return node


def saved_query(described: PropertiesEntry, builder: NodeBuilder) -> Node:
    query = described.entry.child("query_params")
    node = _consumer("saved_query", described, builder)
    params = {
        "metrics": query.names("metrics"),
        "group_by": query.names("group_by"),
        "where": where_filters(query, "where"),
        "order_by": query.names("order_by"),
        "limit": query.get("limit"),
    }
    exports = [_export(each, node, builder) for each in described.entry.entries("exports")]
    node.details = NodeDetails(query_params=params, exports=exports)
    return node


def _export(entry: YamlEntry, saved_query: Node, builder: NodeBuilder) -> JsonObject:
    """Only described, for the manifest and `state:modified`. dbt's hosted service builds exports."""
    name, own = entry.required("name"), entry.mapping("config")
    given = {**saved_query.config, **own}
    config = {
        "export_as": given.get("export_as"),
        "schema_name": given.get("schema") or builder.warehouse.schema,
        "alias": given.get("alias") or name,
        "database": given.get("database") or builder.warehouse.database,
    }
    return {"name": name, "config": config, "unrendered_config": own}
