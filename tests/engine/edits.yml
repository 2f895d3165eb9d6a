# A project, as the forms that each of its parts can take. It starts with the first of each; null is absent.
environment:
  SHOP_SCHEMA: [null, audit, ""]
  SHOP_OWNER: [ana, ken]
  SHOP_LIMIT: [null, "5"]
  SHOP_TAG: [null, plain]
  DBT_ENV_CUSTOM_ENV_team: [null, data]
  TZ: [UTC, Asia/Seoul]
options:
  vars: [{}, {region: jp}, {alias: renamed}, {doc: other}]
  target: [null, prod]
  full_refresh: [false, true]
  warn_error: [null, true]
  select: [[], [orders]]
  threads: [null, 3]
  fail_fast: [false, true]
files:
  profiles.yml:
    - "shop: {target: dev, outputs: {dev: {type: duckdb, path: a.duckdb}, prod: {type: duckdb, schema: live}}}"
    - "shop: {target: dev, outputs: {dev: {type: duckdb, path: b.duckdb}, prod: {type: duckdb, schema: live}}}"
  dbt_project.yml:
    - "{name: shop, profile: shop, vars: {region: kr}, on-run-start: select 1}"
    - "{name: shop, profile: shop, vars: {region: us}, on-run-start: select 2}"
    - "{name: shop, profile: shop, vars: {region: 2024-01-31}, models: {+materialized: table}}"
    - "{name: shop, profile: shop, vars: {region: kr}, quoting: {schema: false}, models: {kit: {+enabled: false}}}"
    - "{name: shop, profile: shop, vars: {region: kr}, models: {+tags: \"{{ env_var('SHOP_TAG', 'plain') }}\"}}"
  .dbtignore: [null, models/facts.yml]
  macros/naming.sql:
    - null
    - "{% macro generate_schema_name(name, node) %}{{ env_var('SHOP_SCHEMA', node.description | length) }}{% endmacro %}"
  macros/parent.sql:
    - "{% macro parent() %}{{ ref('orders') }}{% endmacro %}"
    - "{% macro parent() %}{{ ref('prices') }}{% endmacro %}"
    - "{% macro parent() %}{{ ref('orders') }}{{ log('Chose orders', true) }}{% endmacro %}"
    - "{% macro parent() %}{{ ref('orders') }}{{ print('Chose orders') }}{% endmacro %}"
    - "{% macro parent() %}{{ ref('orders') }}{{ exceptions.warn('Old') }}{% endmacro %}"
  macros/macros.yml:
    - "macros: [{name: parent, description: One}]"
    - "macros: [{name: parent, description: Two}]"
  models/docs.md:
    - "{% docs order %}An order{% enddocs %}{% docs other %}Another{% enddocs %}"
    - "{% docs order %}주문{% enddocs %}{% docs other %}Another{% enddocs %}{% docs kit %}Ours{% enddocs %}"
    - null
  models/orders.sql:
    - "select * from {{ source('raw', 'orders') }} where region = '{{ var('region') }}'"
    - "\n\nselect * from {{ source('raw', 'orders') }} where region = '{{ var('region') }}'"
    - "{{ config(alias='sales') }} select 1"
    - "{{ config(limit=env_var('SHOP_LIMIT', 1), alias=var('alias', 'orders')) }} select 1"
    - "{{ config(enabled=target.name == 'dev', meta={'pair': (1, 2), 3: 'three'}) }} select 1"
    - "{{ config(meta={'full': should_full_refresh(), 'threads': target.threads}) }} select 1"
    - "{{ config(meta={'selected': invocation_args_dict.select | list}) }} select 1"
    - "{{ config(meta={'selected': flags.SELECT | list}) }} select 1"
    - "{{ config(meta={'selected': adapter.config.args.select | list}) }} select 1"
    - "{{ config(meta={'team': dbt_metadata_envs.get('team')}) }} select 1"
    - "{{ ref('missing') }}"
    - null
  models/more/orders.sql: [null, select 2, "{{ config(enabled=false) }}"]
  models/child.sql:
    - "select * from {{ parent() }}"
    - "select * from {{ ref('child') }}"
    - "{% if execute %}select * from {{ source('raw', 'orders') }}{% endif %}"
    - "{% if execute %}select {{ graph.nodes | length }}{% endif %}"
    - "{% if execute %}select '{{ env_var('SHOP_LIMIT', 1) }}', '{{ model.description }}'{% endif %}"
    - "select * from {{ ref('inlined') }}"
    - "{% if execute %}select '{{ flags.FAIL_FAST }}', {{ run_started_at.year }}{% endif %}"
  models/inlined.sql: ["{{ config(materialized='ephemeral') }} select * from {{ ref('orders') }}"]
  models/facts.yml:
    - |
      models:
        - name: orders
          description: "{{ doc(var('doc', 'order')) }}"
          deprecation_date: "2999-01-01"
          meta: {owner: "{{ env_var('SHOP_OWNER') }}"}
          columns: [{name: id, data_tests: [unique, {relationships: {to: "ref('child')", field: id}}]}]
    - "models: [{name: orders, descripton: Slip, meta: {since: 2024-01-31}}, {name: child}]"
    - "models: [{name: ordres}, {name: tool, description: Ours}]"
    - "models: [{name: \"{{ 'orders' if var('region') == 'kr' else 'child' }}\", description: Chosen}]"
    - "models: [{name: orders"
    - null
  models/again.yml: [null, "models: [{name: child, description: A child}]", "models: [{name: orders}]"]
  models/people_v1.sql: [select 1 as id, select 2 as id]
  models/persons.sql: [select 1 as id, null]
  models/people.yml:
    - "models: [{name: people, versions: [{v: 1}, {v: 2, defined_in: persons}], data_tests: [unique]}]"
    - "models: [{name: people, latest_version: 1, versions: [{v: 1}]}]"
    - "models: [{name: people, versions: \"{{ [{'v': 1}] }}\"}]"
    - null
  models/units.yml:
    - "unit_tests: [{name: same, model: people, given: [], expect: {format: csv, fixture: ids}}]"
    - "unit_tests: [{name: same, model: people, given: [], expect: {rows: [{id: 1}]}}]"
    - "unit_tests: [{name: same, model: child, given: [], expect: {rows: [{id: 1}]}}]"
  tests/fixtures/ids.csv: ["id\n1", "id\n2"]
  tests/none.sql: ["select * from {{ ref('orders') }}", null]
  models/sources.yml:
    - "sources: [{name: raw, schema: \"{{ env_var('SHOP_SCHEMA', 'raw') }}\", tables: [{name: orders}]}]"
    - "sources: [{name: raw, tables: [{name: orders, columns: [{name: id, tests: [not_null]}]}]}]"
  models/overrides.yml: [null, "sources: [{name: parts, overrides: kit, schema: ours}]"]
  models/users.yml:
    - "{groups: [{name: sales, owner: {name: Sales}}], exposures: [{name: e, type: ml, depends_on: [\"ref('orders')\"]}]}"
    - "exposures: [{name: e, type: ml, depends_on: [\"ref('child')\"]}]"
  seeds/prices.csv: ["id\n1", "id\n2"]
  snapshots/history.yml:
    - "snapshots: [{name: history, relation: \"ref('prices')\", config: {unique_key: id, strategy: check, check_cols: all}}]"
    - "snapshots: [{name: kept, description: Kept}]"
  snapshots/blocks.sql:
    - "{% snapshot kept %}{{ config(unique_key='id', strategy='check', check_cols='all') }} select 1{% endsnapshot %}"
    - "{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }} select 1{% endsnapshot %}"
  dbt_packages/kit/dbt_project.yml: ["name: kit", "{name: kit, models: {+schema: kit}}"]
  dbt_packages/kit/models/tool.sql: ["select * from {{ source('parts', 'tools') }}"]
  dbt_packages/kit/models/kit.md: ["{% docs kit %}Theirs{% enddocs %}", null]
  dbt_packages/kit/models/kit.yml:
    - "{models: [{name: tool, description: \"{{ doc('kit') }}\"}], sources: [{name: parts, tables: [{name: tools}]}]}"
    - "sources: [{name: parts, tables: [{name: tools}]}]"
  models/tool.sql: [null, select 3]
