"""Naming the keys and files that dbt acts on and sitegen does not, so that none is dropped silently.

tests/engine/test_dbt_keys.py holds these tables to dbt's own schemas.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from sitegen.env_file import unread_parts
from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Manifest
from sitegen.project.settings.locate import VARS_FILE, optional_file
from sitegen.project.settings.package import JINJA_SUFFIXES
from sitegen.project.settings.project import Project
from sitegen.project.yaml_entry import YamlEntry

CONFIGS = ("concurrent_batches", "on_configuration_change")
# For each flag, the value under which sitegen does what dbt does. One that it reads is not listed.
FLAGS = {
    "require_batched_execution_for_custom_microbatch_strategy": True,
    "require_all_warnings_handled_by_warn_error": True,
    "require_generic_test_arguments_property": True,
    "require_nested_cumulative_type_params": False,
    "require_resource_names_without_spaces": False,
    "require_yaml_configuration_for_mf_time_spines": False,
    "builtin_macros_prefer_overrides": True,
    "support_custom_ref_kwargs": True,
    "require_source_and_semantic_model_names_without_spaces": False,
    "state_modified_compare_vars": False,
    "use_catalogs_v2": False,
    "snowflake_projects_otel": False,
    "write_json": True,
}
# These tune dbt's own parser, cache, logs and telemetry, so there is nothing to act on.
INNER_FLAGS = frozenset(
    {"cache_selected_only", "debug", "enable_grouped_warn_error_parser_logs", "hints_enabled", "log_format"}
    | {"log_format_file", "log_level", "log_level_file", "maximum_seed_size_mib", "partial_parse"}
    | {"populate_cache", "printer_width", "require_event_names_in_deprecations", "send_anonymous_usage_stats"}
    | {
        "static_parser",
        "use_colors",
        "use_colors_file",
        "use_experimental_parser",
        "use_v2_parser",
        "v2_parser",
    }
)
_PROPERTIES = {"groups": ("config",), "functions": ("data_tests", "tests")}
FILES = ("catalogs.yml",)
USER_SETTINGS = "user_settings.yml"


def unused_settings(manifest: Manifest, project: Project) -> Iterator[SitegenError]:
    settings, warehouse = project.own.settings, project.warehouse
    if isinstance(comment := settings.get("query-comment"), dict) and comment.get("job-label"):
        yield from _keys(settings.child("query-comment"), ["job-label"])
    flags = settings.child("flags")
    yield from _keys(flags, [name for name, same in FLAGS.items() if flags.get(name, same) != same])
    yield from _keys(project.profile.output, warehouse.idle_fields)
    variables = optional_file(project.root, VARS_FILE)
    yield from _keys(variables, variables.values.keys() - {"vars", "version", "anchors"})
    yield from _configs(manifest, {*CONFIGS, *warehouse.idle_configs})
    yield from _files(project)
    yield from unread_parts(project.root)
    yield from _flags_elsewhere(project)


def unused_properties(file: YamlEntry) -> Iterator[SitegenError]:
    for section, unused in _PROPERTIES.items():
        for entry in file.entries(section):
            yield from _keys(entry, unused)


def _keys(entry: YamlEntry, unused: Collection[str]) -> Iterator[SitegenError]:
    if found := [key for key, value in entry.values.items() if key in unused and value is not None]:
        yield entry.error(f"sitegen does not act on {', '.join(f'`{key}`' for key in found)}.", found[0])


def _configs(manifest: Manifest, unused: set[str]) -> Iterator[SitegenError]:
    """Each is named once, since a folder's config applies to many nodes. The project's macros may read it."""
    for node in manifest.of_type("model", "seed", "snapshot", "function"):
        if node.resource_type == "function":
            for key in filter(node.config.get, ("grants", "persist_docs")):
                yield SitegenError(f"sitegen does not act on a function's `{key}`.", node.properties_path)
        for key in sorted(unused.intersection(node.unrendered_config)):
            unused.remove(key)
            if not any(key in macro.macro_sql for macro in manifest.macros.values()):
                cause = f"sitegen does not act on the config `{key}`, which '{node.display_name}' has."
                yield SitegenError(cause, node.original_file_path)


def _files(project: Project) -> Iterator[SitegenError]:
    own = project.own
    for name in FILES:
        if (own.root / name).is_file():
            yield SitegenError("sitegen does not read this file.", name)
    folders = own.settings.names("osi-paths") if "osi-paths" in own.settings else ["osi", "OSI"]
    for file in own.files(folders, ".json")[:1]:
        cause = "OSI documents are not read, so lineage and impact leave their metrics out."
        yield SitegenError(cause, file.path, hint="Use --from-artifacts on what dbt wrote.")
    for file in () if own.reads_jinja_suffixes else own.files(own.all_folders, *JINJA_SUFFIXES)[:1]:
        hint = "Set `allow_jinja_file_extensions: true` under `flags:` in dbt_project.yml."
        yield SitegenError("As in dbt, files with such a suffix are left out.", file.path, hint=hint)


def _flags_elsewhere(project: Project) -> Iterator[SitegenError]:
    """dbt also takes flags from profiles.yml and from the user's own settings."""
    files = [(project.profile.file, "config"), (Path.home() / ".dbt" / USER_SETTINGS, "flags")]
    for file, key in files:
        with suppress(SitegenError, OSError):  # they are not the project's, so they cannot stop it
            if file and optional_file(file.parent, file.name).mapping(key).keys() - INNER_FLAGS:
                hint = "Move them under `flags:` in dbt_project.yml."
                yield SitegenError(f"sitegen does not act on the flags under `{key}`.", str(file), hint=hint)
