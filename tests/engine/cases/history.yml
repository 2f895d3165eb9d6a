a failed model keeps its old table and skips only its descendants:
  - files:
      models/a.sql: "{{ config(materialized='table') }} select {{ var('v', 1) }} as id"
      models/below.sql: select * from {{ ref('a') }}
      models/beside.sql: select 1 as id
    run: run
  - run: "run --vars '{v: \"error(1)\"}'"
    exit: 1
    statuses: {a: error, below: skipped, beside: success}
    rows: {from a: ["1"]}
  - files: {models/a.sql: "{{ config(materialized='table') }} select 3 as id"}
    run: retry
    statuses: {a: success, below: success}
a failed post-hook undoes its model:
  - files: {models/a.sql: "{{ config(materialized='table') }} select 1 as id"}
    run: run
  - files: {models/a.sql: "{{ config(materialized='view', post_hook='select nope') }} select 2 as id"}
    run: run
    exit: 1
    rows: {from a: ["1"], select table_type from information_schema.tables: [BASE TABLE]}
fail-fast stops and retry finishes:
  - files: {models/a.sql: select nope, models/b.sql: select sum(range) from range(3)}
    run: run --fail-fast --threads 1
    exit: 1
  - files: {models/a.sql: select 1 as id}
    run: retry
    rows: {"from a, b": [1|3]}
a null part of a composite key matches, and an all-null key does not:
  - &keys
    files:
      models/replaced.sql: &tallies >-
        {{ config(materialized='incremental', unique_key=['shop', 'aisle'],
        incremental_strategy='merge' if model.name == 'merged' else 'delete+insert') }}
        select *, {{ var('day') }} as day from (values ('west', null), (null, null), ('east', 'a')) t(shop, aisle)
      models/merged.sql: *tallies
    run: "run --vars '{day: 1}'"
  - run: "run --vars '{day: 2}'"
    rows:
      from replaced order by all: &after [east|a|2, west|null|2, null|null|1, null|null|2]
      from merged order by all: *after
values are not rounded or cut to fit an old column:
  - files: {models/a.sql: "{{ config(materialized='incremental') }} select 1 as amount, date '2024-01-01' as day"}
    run: run
  - files: {models/a.sql: "{{ config(materialized='incremental') }} select 2.0 as amount, timestamp '2024-01-02' as day"}
    run: run
  - files: {models/a.sql: "{{ config(materialized='incremental') }} select 2.5 as amount, date '2024-01-01' as day"}
    run: run
    exit: 1
    says: ["'amount'"]
  - files: {models/a.sql: "{{ config(materialized='incremental') }} select 3 as amount, timestamp '2024-01-02 10:00' as day"}
    run: run
    exit: 1
    says: ["'day'"]
    rows: {from a: [1|2024-01-01, 2|2024-01-02]}
a snapshot that repeats a key leaves its history alone:
  - files:
      snapshots/lamps.sql: |
        {% snapshot lamp_history %}
        {{ config(target_schema='main', unique_key='id', strategy='check', check_cols=['state']) }}
        select 1 as id, unnest({{ var('states') }}) as state
        {% endsnapshot %}
    run: "snapshot --vars '{states: [lit]}'"
  - run: "snapshot --vars '{states: [dark, dim]}'"
    exit: 1
    says: [lamp_history, repeats]
    rows: {"select id, state, dbt_valid_to from lamp_history": [1|lit|null]}
docs generate adds to history only when asked:
  - files:
      models/ticks.sql: |
        {{ config(materialized='incremental') }}
        {% if is_incremental() and var('purge', false) %}{% do run_query('delete from ' ~ this) %}{% endif %}
        select 1 as tick
      snapshots/s.yml: "snapshots: [{name: h, relation: \"ref('state')\", config: {unique_key: id, strategy: check, check_cols: all}}]"
      models/state.sql: select 1 as id, {{ var('v', 1) }} as v
    run: docs generate
  - run: "docs generate --vars '{v: 2, purge: true}'"
    changes_nothing: true
    trial_rows: {select count(*) from ticks: ["1"], select count(*) from h: ["2"], select v from state: ["2"]}
  - run: docs generate --full-refresh
    exit: 2
  - run: docs generate --sample '3 days'
    exit: 2
    says: [only with --build]
  - run: docs generate --event-time-start 2024-01-01 --event-time-end 2024-01-02
    exit: 2
    says: [--event-time-start, only with --build]
  - run: "docs generate --build --vars '{v: 2}'"
    rows: {select count(*) from ticks: ["2"], select count(*) from h: ["2"]}
without a build, templates can only read:
  - files:
      dbt_project.yml: "name: shop\nprofile: shop\non-run-start: create table hooked (id int)"
      models/a.sql: "{% do run_query('create table sneaked (id int)') %} select 1 as id"
    run: docs generate --no-build
    says: [could not be compiled]
    absent: [db.duckdb]
  - before: select 1
    run: docs generate --no-build
    rows: {select count(*) from information_schema.tables: ["0"]}
by default nothing is written beyond this machine:
  files:
    models/far.sql: "{{ config(materialized='external', location='s3://bucket/far.parquet') }} select 1 as id"
    models/a.sql: "{{ config(post_hook=\"copy (select 1) to 's3://bucket/a.csv'\") }} select 1 as id"
  run: docs generate
  exit: 1
  says: [beyond this machine]
  statuses: {far: success, a: error}
a failing test skips nothing in docs generate, and counts only when strict:
  - files:
      models/a.sql: select null as id
      models/b.sql: select * from {{ ref('a') }}
      models/s.yml: "models: [{name: a, columns: [{name: id, data_tests: [not_null]}]}]"
    run: docs generate
    statuses: {a: success, b: success, not_null_a_id: fail}
  - {run: docs generate --no-build --strict, exit: 1}
  - run: docs generate --build
    statuses: {a: success, b: skipped, not_null_a_id: fail}
the site is written even when a model fails:
  files: {models/a.sql: select nope, models/fine_model.sql: select 1 as id}
  run: docs generate
  exit: 1
  site_has: [fine_model]
a microbatch retry fills the batches that failed:
  - files:
      models/events.sql: "{{ config(materialized='table', event_time='day') }} select date '2024-01-01' + range::int as day, range as n from range(3)"
      models/daily.sql: |
        {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='day', batch_size='day', begin='2024-01-01') }}
        select day, case when n = 1 and {{ env_var('BREAK', 'false') }} then error('no') else n end as n from {{ ref('events') }}
    run: run --event-time-start 2024-01-01 --event-time-end 2024-01-04
    env: {BREAK: "true"}
    exit: 1
    statuses: {events: success, daily: partial success}
  - run: retry
    rows: {select n from daily order by 1: ["0", "1", "2"]}
a table that a foreign key points to can be rebuilt:
  - files:
      models/parents.sql: select 1 as id
      models/children.sql: select id as parent_id from {{ ref('parents') }}
      models/s.yml: |
        models:
          - name: parents
            config: {materialized: table, contract: {enforced: true}}
            columns: [{name: id, data_type: int, constraints: [{type: primary_key}]}]
          - name: children
            config: {materialized: table, contract: {enforced: true}}
            columns: [{name: parent_id, data_type: int, constraints: [{type: foreign_key, to: "ref('parents')", to_columns: [id]}]}]
    run: run
  - {run: run, rows: {from children: ["1"]}}
  - {run: run --select parents, rows: {from children: ["1"]}}
  - files: {models/parents.sql: select 2 as id}
    run: run
    rows: {from children: ["2"]}
