"""Finding keys that have no effect. Custom keys are allowed, so only likely mistakes are reported."""

from collections.abc import Collection, Iterator
from difflib import get_close_matches
from functools import cache

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Manifest
from sitegen.project.checks.unused import unused_properties
from sitegen.project.nodes.configs import DEFAULTS
from sitegen.project.nodes.properties import SECTIONS, PropertiesFile
from sitegen.project.settings.package import FOLDERS
from sitegen.project.settings.project import Project
from sitegen.project.yaml_entry import YamlEntry

CONFIGS = frozenset(DEFAULTS["model"]) | {
    "pre_hook",
    "post_hook",
    "incremental_predicates",
    "on_error",
    "latest_version_pointer",
}
_FILE = frozenset(SECTIONS)
_PROPERTIES = frozenset(
    {"name", "description", "config", "columns", "tests", "data_tests", "tables", "constraints", "meta"}
    | {"version", "versions", "latest_version", "data_type", "identifier", "schema", "database", "freshness"}
    | {"loaded_at_field", "loaded_at_query", "quote", "quoting", "loader", "tags"}
    | {"semantic_model", "derived_semantics", "agg_time_dimension", "metrics", "dimension", "entity"}
)
_METRIC = frozenset(
    {"description", "label", "config", "filter", "time_granularity", "type_params", "hidden", "expr"}
    | {"agg_time_dimension", "percentile", "percentile_type", "join_to_timespine", "fill_nulls_with"}
    | {"non_additive_dimension", "window", "grain_to_date", "period_agg", "input_metric", "input_metrics"}
    | {"calculation", "constant_properties"}
)
_ONLY_UNDER_CONFIG = CONFIGS - {"meta", "docs", "group", "access"}
_PROJECT = frozenset(
    {"models", "seeds", "snapshots", "sources", "tests", "data_tests", "profile", "vars", "flags", "quoting"}
    | {"on-run-start", "on-run-end", "dispatch", "target-path", *(f"{kind}-paths" for kind in FOLDERS)}
)
_TARGET = frozenset({"path", "schema", "database", "threads", "settings", "extensions", "attach", "secrets"})


def ignored_settings(manifest: Manifest, project: Project) -> Iterator[SitegenError]:
    yield from _misspelt(project.own.settings, _PROJECT)
    if project.warehouse.type == "duckdb":
        yield from _misspelt(project.profile.output, _TARGET)
    yield from _misspelt_configs(manifest)


def ignored_properties(file: PropertiesFile) -> Iterator[SitegenError]:
    yield from _repeated_sections(file.content, file.text)
    yield from _in_properties(file.content)
    yield from unused_properties(file.content)


@cache
def _meant(key: str, known: Collection[str]) -> str | None:
    return next((f"Did you mean '{near}'?" for near in get_close_matches(key, known, 1, 0.85)), None)


def _misspelt(entry: YamlEntry, known: frozenset[str]) -> Iterator[SitegenError]:
    for key in entry.values:
        if key not in known and (hint := _meant(str(key), known)):
            yield entry.error(f"`{key}` means nothing here, so it has no effect.", key, hint)


def _repeated_sections(file: YamlEntry, text: str) -> Iterator[SitegenError]:
    for section in filter(file.__contains__, SECTIONS):
        if f"\n{text}".count(f"\n{section}:") > 1:
            cause = f"`{section}` stands more than once in this file, and only this last one counts."
            yield file.error(cause, section, "Merge them into one list.")


def _in_properties(file: YamlEntry) -> Iterator[SitegenError]:
    yield from _misspelt(file, _FILE)
    on_models = (each.get("metrics") for each in file.entries("models"))
    for metrics in (file.get("metrics"), *on_models):
        for metric in metrics if isinstance(metrics, list) else ():
            yield from _misspelt(YamlEntry(metric, file.path), _METRIC) if isinstance(metric, dict) else ()
    for section in ("models", "seeds", "snapshots", "sources"):
        for entry in file.entries(section):
            yield from _misspelt_below(entry)
            for key in sorted(entry.values.keys() & _ONLY_UNDER_CONFIG) if section != "sources" else ():
                yield entry.error(f"`{key}` has no effect here.", key, "Put it under `config:`.")
            if section == "models" and entry.get("metrics") and "semantic_model" not in entry:
                yield entry.error("`metrics` has no effect here.", "metrics", "Add `semantic_model: true`.")


def _misspelt_below(entry: YamlEntry) -> Iterator[SitegenError]:
    yield from _misspelt(entry, _PROPERTIES)
    for key in ("columns", "tables"):
        for item in items if isinstance(items := entry.values.get(key), list) else ():
            if isinstance(item, dict) and (key == "tables" or not _PROPERTIES.issuperset(item)):
                yield from _misspelt_below(YamlEntry(item, entry.path))


def _misspelt_configs(manifest: Manifest) -> Iterator[SitegenError]:
    """Report each key once, since a folder's config applies to many models."""
    seen = set(CONFIGS)
    for model in manifest.of_type("model"):
        for key in sorted(model.config.keys() - seen) if model.package_name == manifest.project_name else ():
            seen.add(key)
            if hint := _meant(key, CONFIGS):
                yield SitegenError(f"dbt has no config called `{key}`.", model.original_file_path, hint=hint)
