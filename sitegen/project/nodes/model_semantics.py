"""The semantic spec of dbt 1.12, in which a model's own YAML holds its entities, dimensions and metrics.

Each part is restated as the entry that the older spec would have, so that one reader serves both.
"""

from sitegen.project.yaml_entry import YamlEntry
from sitegen.yamlfile import YamlMapping

ON_MODEL = "on model"  # a key that no project writes: the name of the model whose YAML held the entry


def has_semantic_model(model: YamlEntry) -> bool:
    given = model.get("semantic_model", False)
    if not isinstance(given, bool | dict):
        raise model.error("`semantic_model` must be true, false or `key: value` pairs.", "semantic_model")
    return given.get("enabled") is not False if isinstance(given, dict) else given


def _settings(model: YamlEntry) -> YamlEntry:
    return YamlEntry({}, model.path) if model.get("semantic_model") is True else model.child("semantic_model")


def _name(model: YamlEntry) -> str:
    return _settings(model).text("name", model.text("name"))


def semantic_model_of(model: YamlEntry) -> YamlEntry:
    settings, derived = _settings(model), model.child("derived_semantics")
    columns = [column for column in model.entries("columns") if "name" in column]
    for each in (*derived.entries("entities"), *derived.entries("dimensions")):
        each.required("expr")
    entities = [_of_column(column, "entity") for column in columns if column.get("entity")]
    dimensions = [_of_column(column, "dimension") for column in columns if column.get("dimension")]
    group = {"group": settings.text("group")} if settings.get("group") else {}
    return model.updated(
        dict.fromkeys(("meta", "tags", "label", "measures"))
        | {
            ON_MODEL: model.text("name"),
            "name": _name(model),
            "model": f"ref({model.text('name')!r})",
            "config": settings.mapping("config") | group,
            "defaults": {"agg_time_dimension": model.text("agg_time_dimension") or None},
            "entities": [each.values for each in (*entities, *derived.entries("entities"))],
            "dimensions": list(map(_with_grain, (*dimensions, *derived.entries("dimensions")))),
        }
    )


def _of_column(column: YamlEntry, key: str) -> YamlEntry:
    """The column's `entity` or `dimension`, which is given as its type alone or as a mapping."""
    given = column.child(key) if isinstance(column.get(key), dict) else None
    element = given or column.updated({"type": column.text(key), "label": None, "config": None})
    name = element.text("name", column.required("name"))
    meta = column.child("config").mapping("meta") | element.child("config").mapping("meta")
    return element.updated(
        {
            "name": name,
            "expr": None if name == column.text("name") else column.text("name"),
            "description": element.get("description") or column.get("description"),
            "granularity": column.get("granularity"),
            "config": {"meta": meta},
        }
    )


def _with_grain(dimension: YamlEntry) -> YamlMapping:
    grain, validity = dimension.text("granularity").lower(), dimension.mapping("validity_params")
    if not grain and (validity or dimension.text("type").lower() == "time"):
        raise dimension.error(f"The time dimension '{dimension.text('name')}' needs a `granularity`.")
    params = {"time_granularity": grain, "validity_params": validity or None}
    return dimension.updated({"type_params": params if grain else None}).values


def metric_of(model: YamlEntry, metric: YamlEntry) -> YamlEntry:
    time = metric.get("agg_time_dimension") or model.get("agg_time_dimension")
    return metric.updated(
        {ON_MODEL: model.text("name"), "semantic_model": _name(model), "agg_time_dimension": time}
    )
