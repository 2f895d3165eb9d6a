# Every key of dbt's own schemas, by the schema's name for its place. sitegen acts on those under `read`.
# It names those under `warned` (project/checks/unused.py). Those under `idle` change nothing in dbt-core either:
# only dbt 2 or dbt's hosted services act on them. An adapter's configs are in tests/warehouses/settings.yml.
project:
  read: >
    analyses analysis-paths asset-paths clean-targets data_tests dispatch docs-paths exposures flags function-paths
    functions log-path macro-paths metrics model-paths models name on-run-end on-run-start packages-install-path profile
    query-comment quoting require-dbt-version restrict-access saved-queries seed-paths seeds semantic-models snapshot-paths snapshots
    sources target-path test-paths tests unit_tests vars version source-paths data-paths
  warned: osi-paths
  idle: config-version dbt-cloud sync packages project-root
flags:
  read: >
    fail_fast indirect_selection version_check warn_error warn_error_options allow_jinja_file_extensions
    latest_version_pointer_enabled_by_default require_corrected_analysis_fqns require_sql_header_in_test_configs
    require_explicit_package_overrides_for_builtin_materializations require_ref_searches_node_package_before_root
    require_valid_schema_from_generate_schema_name skip_nodes_if_on_run_start_fails source_freshness_run_project_hooks
    require_unique_project_resource_names state_modified_compare_more_unrendered_values validate_macro_args
files:
  read: dbt_project.yml vars.yml packages.yml dependencies.yml package-lock.yml
  warned: catalogs.yml user_settings.yml
  written: >
    manifest.json run_results.json sources.json semantic_manifest.json osi_document.json partial_parse.msgpack
configs:
  read: >
    access alias batch_size begin check_cols column_types contract database dbt_valid_to_current delimiter docs enabled
    entry_point error_if event_time fail_calc freshness full_refresh grants group incremental_strategy
    latest_version_pointer limit loaded_at_field loaded_at_query lookback materialized meta on_error on_schema_change
    packages persist_docs post_hook pre_hook quote_columns quoting runtime_version schema severity
    snapshot_meta_column_names snowflake sql_header store_failures store_failures_as strategy tags target_database
    target_schema type unique_key updated_at volatility warn_if where
  warned: concurrent_batches on_configuration_change
  idle: static_analysis
properties:
  file:
    read: >
      analyses data_tests exposures functions groups macros metrics models saved_queries seeds semantic_models snapshots
      sources unit_tests
    idle: anchors version tests
  ModelProperties:
    read: >
      agg_time_dimension columns config constraints data_tests deprecation_date derived_semantics description
      latest_version metrics name primary_entity semantic_model tests time_spine versions
    idle: identifier static_analysis_off_reason
  Versions: {read: access columns config constraints data_tests defined_in deprecation_date description tests v}
  ColumnProperties:
    read: config constraints data_tests data_type description dimension entity granularity name policy_tags quote tests
    idle: classifiers column_mask databricks_tags # Databricks has no engine here
  SeedProperties: {read: columns config data_tests description name tests, idle: static_analysis_off_reason}
  SnapshotProperties: {read: columns config data_tests description name relation tests, idle: static_analysis_off_reason}
  AnalysesProperties: {read: columns config description name, idle: static_analysis_off_reason}
  DataTestProperties: {read: config description name, idle: static_analysis_off_reason}
  CustomTestMultiKey: {read: arguments column_name config description name test_name}
  SourceProperties: {read: catalog config database description loader name quoting schema tables}
  Tables: {read: columns config data_tests description external identifier name quoting tests, idle: loader}
  FreshnessDefinition: {read: error_after filter warn_after, idle: loaded_at_field loaded_at_query}
  ModelConstraint: {read: columns expression name to to_columns type warn_unenforced warn_unsupported}
  UnitTestProperties: {read: config description expect given model name overrides versions, idle: static_analysis_off_reason}
  UnitTestOverrides: {read: env_vars macros vars}
  Given: {read: fixture format input rows}
  MacrosProperties: {read: arguments config description docs meta name}
  ExposureProperties: {read: config depends_on description label maturity name owner type url}
  GroupProperties: {read: description name owner, warned: config}
  FunctionProperties:
    read: arguments config description name overloads returns
    warned: data_tests tests
    idle: identifier language static_analysis_off_reason
  FunctionArgument: {read: data_type default_value description name}
  FunctionOverload: {read: arguments defined_in description returns}
  LatestVersionPointer: {read: alias enabled}
  ModelPropertiesSemanticModelConfig: {read: config enabled group name}
  ModelPropertiesTimeSpine: {read: custom_granularities standard_granularity_column}
  DerivedDimension: {read: config description expr granularity is_partition label name type validity_params}
  DerivedEntity: {read: config description expr label name type}
  MetricsProperties:
    read: >
      agg agg_time_dimension base_metric calculation config constant_properties conversion_metric denominator
      description entity expr fill_nulls_with filter grain_to_date hidden input_metric input_metrics join_to_timespine
      label name non_additive_dimension numerator percentile percentile_type period_agg time_granularity type window
  SavedQueriesProperties: {read: config description label name query_params, idle: exports}
  SavedQueriesQueryParams: {read: group_by metrics where}
