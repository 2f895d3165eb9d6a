"""The command line's flags merged over the `flags:` of dbt_project.yml, in lower case."""

from collections.abc import Mapping

from sitegen.manifest.typed_mapping import JsonObject, Key, TypedMapping


class Flags(TypedMapping):
    """The flags that sitegen reads. Templates see the others too, in `flags` and `invocation_args_dict`."""

    __slots__ = ()

    which = Key[str]("")  # the command
    vars = Key[Mapping[str, object]]({})
    indirect_selection = Key[str]("eager")
    defer = Key[bool](False)
    favor_state = Key[bool](False)
    introspect = Key[bool](True)
    inject_ephemeral_ctes = Key[bool](True)
    keep_unlinked = Key[bool](False)

    full_refresh = Key[bool](False)
    store_failures = Key[bool](False)
    fail_fast = Key[bool](False)
    empty = Key[bool](False)
    sample = Key[str | None](None)
    event_time_start = Key[str | None](None)
    event_time_end = Key[str | None](None)
    warn_error = Key[bool](False)
    warn_error_options = Key[JsonObject]({})

    # Only dbt_project.yml sets these.
    skip_nodes_if_on_run_start_fails = Key[bool](True)
    source_freshness_run_project_hooks = Key[bool](True)
    require_explicit_package_overrides_for_builtin_materializations = Key[bool](True)
    require_ref_searches_node_package_before_root = Key[bool](False)
    require_unique_project_resource_names = Key[bool](False)
    require_valid_schema_from_generate_schema_name = Key[bool](False)
    latest_version_pointer_enabled_by_default = Key[bool](False)
    state_modified_compare_more_unrendered_values = Key[bool](True)
    validate_macro_args = Key[bool](True)
    require_sql_header_in_test_configs = Key[bool](False)
