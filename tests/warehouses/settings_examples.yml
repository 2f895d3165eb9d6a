# Shows that each setting which settings.yml calls honoured has an effect.
# Each one under `try` is added to `given` by itself. A profile field must then change what the client library
# is handed, and a config the SQL that is sent. The rest name the test that sets them.
duckdb:
  profile:
    - try:
        attach: [{path: other.duckdb}]
        config_options: {max_memory: 1GB}
        extensions: [json]
        motherduck_token: x
        path: other.duckdb
        secrets: [{type: s3}]
        settings: {threads: 1}
        use_credential_provider: aws
  configs:
    - given: &table {materialized: table}
      try:
        contract: &enforced {enforced: true}
        indexes: &indexes [{columns: [id]}]
        sql_header: &header "select 1;"
    - given: &snapshot {strategy: check, check_cols: all, unique_key: id}
      try: &open_end {dbt_valid_to_current: "cast('9999-12-31' as timestamp)"}
    - given: &incremental {materialized: incremental}
      try: {unique_key: id}
    - given: &keyed {materialized: incremental, unique_key: id}
      try: {incremental_strategy: merge}
    - given: &merged {materialized: incremental, incremental_strategy: merge, unique_key: id}
      try:
        <<: &merging {incremental_predicates: [2 > 1], merge_update_columns: [n], predicates: [2 > 1]}
        merge_clauses: {when_matched: [{action: delete}]}
        merge_exclude_columns: [id]
        merge_insert_condition: 2 > 1
        merge_on_using_columns: [n]
        merge_update_condition: 2 > 1
        merge_update_set_expressions: {n: "0"}
    - given: {materialized: external}
      try: {format: csv, location: elsewhere.parquet, options: {compression: zstd}, parquet_read_options: {filename: true}}
    - given: {materialized: external, format: csv}
      try: {csv_read_options: {all_varchar: true}, delimiter: "|"}
    - given: {materialized: external, format: json}
      try: {json_read_options: {sample_size: 5}}
    - given: {materialized: table_function}
      try: {parameters: [x]}
    - given: {}
      try: {materialized: table}
  tested by:
    database: &places test_duckdbs_names_folders_and_grants
    external_root: *places
    grants: *places
    module_paths: *places
    schema: *places
    event_time: &new_rows test_duckdbs_new_rows_go_by_event_time_and_may_add_columns
    on_schema_change: *new_rows
    table_properties: test_duckdbs_table_properties_are_for_the_models_own_table
postgres:
  profile:
    - try:
        application_name: x
        connect_timeout: 3
        host: localhost
        keepalives_idle: 3
        password: x
        port: 10
        role: x
        search_path: x
        sslcert: x
        sslkey: x
        sslmode: require
        sslrootcert: x
        user: x
  configs:
    - given: *table
      try: {contract: *enforced, indexes: *indexes, sql_header: *header, unlogged: true}
    - {given: *snapshot, try: *open_end}
  tested by:
    autocommit: test_with_autocommit_hooks_run_outside_a_transaction
    retries: test_connecting_is_tried_again_retries_times
snowflake:
  profile:
    - try:
        account: x
        authenticator: externalbrowser
        client_session_keep_alive: true
        host: localhost
        insecure_mode: true
        password: x
        platform_detection_timeout_seconds: 1
        port: 10
        protocol: https
        proxy_host: localhost
        proxy_port: 10
        query_tag: x
        role: x
        s3_stage_vpce_dns_name: x
        token: x
        user: x
        warehouse: x
        workload_identity_entra_resource: x
        workload_identity_provider: x
  configs:
    - given: *table
      try:
        change_tracking: true
        cluster_by: id
        contract: *enforced
        copy_grants: true
        copy_tags: true
        grants: {select: [reader]}
        query_tag: x
        row_access_policy: p on (id)
        snowflake_warehouse: large
        sql_header: *header
        table_tag: t = 'x'
        transient: false
    - given: {materialized: table, cluster_by: id}
      try: {automatic_clustering: true}
    - given: {}
      try: {secure: true}
    - given: *incremental
      try: {incremental_strategy: insert_overwrite, unique_key: id}
    - given: {materialized: incremental, incremental_strategy: insert_overwrite}
      try: {overwrite_columns: [id]}
    - {given: *merged, try: *merging}
  tested by:
    connect_retries: &pausing test_connect_timeout_is_the_pause_between_attempts
    connect_timeout: *pausing
    retry_all: *pausing
    retry_on_database_errors: *pausing
    oauth_client_id: &refreshing test_a_refresh_token_is_exchanged_first
    oauth_client_secret: *refreshing
    private_key: &keys test_signing_in_with_a_key_in_each_form
    private_key_passphrase: *keys
    private_key_path: *keys
    on_schema_change: &syncing test_sync_all_columns_drops_adds_and_retypes
bigquery:
  profile:
    - try:
        api_endpoint: http://localhost:10
        client_id: x
        client_secret: x
        execution_project: x
        impersonate_service_account: x
        job_creation_timeout_seconds: 3
        job_execution_timeout_seconds: 3
        job_retries: 0
        job_retry_deadline_seconds: 3
        location: EU
        maximum_bytes_billed: 3
        priority: batch
        quota_project: x
        refresh_token: x
        reservation: x
        scopes: [x]
        token: x
        token_uri: x
  configs:
    - given: *table
      try:
        cluster_by: id
        contract: *enforced
        enable_change_history: true
        grants: {roles/viewer: [user:a@example.com]}
        hours_to_expiration: 1
        kms_key_name: x
        labels: {a: b}
        partition_by: &by_day {field: day}
        resource_tags: {a: b}
        sql_header: *header
    - given: {materialized: table, meta: {a: b}}
      try: {labels_from_meta: true}
    - given: {materialized: table, labels_from_meta: true}
      try: {meta: {a: b}}
    - given: {materialized: table, partition_by: *by_day}
      try: {partition_expiration_days: 3, require_partition_filter: true}
    - given: {materialized: incremental, partition_by: *by_day}
      try: {incremental_strategy: insert_overwrite, unique_key: id}
    - given: {materialized: incremental, partition_by: *by_day, incremental_strategy: insert_overwrite}
      try: {partitions: ["date '2020-01-01'"]}
    - {given: *merged, try: *merging}
  tested by:
    keyfile: &signing test_each_way_to_sign_in
    keyfile_json: *signing
    method: *signing
    database: &naming test_what_templates_see_of_the_information_schema_and_the_target
    schema: *naming
    batch_size: test_a_batch_replaces_its_partition
    job_execution_timeout_seconds: &limits test_jobs_carry_the_profiles_settings_and_a_models_own_limit
    reservation: *limits
    on_schema_change: *syncing
trino:
  profile:
    - try:
        cert: false
        client_tags: [x]
        host: localhost
        http_headers: {a: b}
        http_scheme: https
        port: 10
        retries: 9
        roles: {a: b}
        session_properties: {a: b}
        suppress_cert_warning: true
        timezone: Asia/Seoul
        user: x
    - given: {method: ldap, password: a}
      try: {impersonation_user: x, password: b}
    - given: {method: jwt, jwt_token: a}
      try: {jwt_token: b}
    - given: {method: certificate, client_certificate: a, client_private_key: a}
      try: {client_certificate: b, client_private_key: b}
    - given: {method: kerberos}
      try:
        <<: &ticket
          delegate: true
          force_preemptive: true
          hostname_override: x
          krb5_config: x
          principal: x
          sanitize_mutual_error_response: false
          service_name: x
        keytab: x
        mutual_authentication: true
    - given: {method: gssapi}
      try: {<<: *ticket, mutual_authentication: required}
  configs:
    - given: *table
      try:
        contract: *enforced
        file_format: orc
        on_table_exists: replace
        properties: {format_version: 1}
        sql_header: *header
    - given: {}
      try: {view_security: invoker}
    - given: {materialized: materialized_view}
      try: {grace_period: "interval '1' day"}
    - given: *keyed
      try: {incremental_strategy: merge}
    - given: *merged
      try: {<<: *merging, merge_exclude_columns: [id], unique_key: n}
    - {given: *snapshot, try: *open_end}
  tested by:
    client_tags: &routing test_a_node_has_the_profiles_session_and_its_own_routing
    http_headers: *routing
    grants: test_hive_has_grants_and_no_merge
    on_schema_change: *syncing
    table_format: test_trinos_table_format_is_the_property_type
