alternate: true
files:
  dbt_project.yml: "name: shop\nprofile: shop\nmodels: {+materialized: incremental}"
  models/s.yml: "sources: [{name: main, tables: [{name: events, config: {event_time: day}}]}]"
  models/appended.sql: &recent |
    select id, kind, amount, day from {{ source('main', 'events') }}
    {% if is_incremental() %} where day >= (select max(day) from {{ this }}) {% endif %}
  models/replaced.sql: *recent
  models/by_pair.sql: *recent
  models/merged.sql: *recent
  models/partly_merged.sql: *recent
  models/narrowed.sql: *recent
  models/pinned.sql: *recent
  models/grown.sql: &everything select * from {{ source('main', 'events') }}
  models/synced.sql: *everything
  models/custom.sql: *recent
  models/batched.sql: select id, amount, day from {{ source('main', 'events') }}
  macros/strategy.sql: |
    {% macro get_incremental_new_ids_sql(args) %}
      insert into {{ args['target_relation'] }} select * from {{ args['temp_relation'] }}
      where id not in (select id from {{ args['target_relation'] }})
    {% endmacro %}
  models/configs.yml: |
    models:
      - {name: appended, config: {incremental_strategy: append}}
      - {name: replaced, config: {unique_key: id}}
      - {name: by_pair, config: {unique_key: [id, kind], incremental_strategy: delete+insert}}
      - {name: merged, config: {unique_key: id, incremental_strategy: merge}}
      - {name: partly_merged, config: {unique_key: id, incremental_strategy: merge, merge_exclude_columns: [kind]}}
      - {name: narrowed, config: {unique_key: id, incremental_strategy: merge, incremental_predicates: ["DBT_INTERNAL_DEST.amount > 15"]}}
      - {name: pinned, config: {full_refresh: false}}
      - {name: grown, config: {unique_key: id, on_schema_change: append_new_columns}}
      - {name: synced, config: {unique_key: id, on_schema_change: sync_all_columns}}
      - {name: custom, config: {incremental_strategy: new_ids}}
      - {name: batched, config: {incremental_strategy: microbatch, event_time: day, batch_size: day, begin: "2024-01-01"}}
steps:
  - before: |
      create table events (id int, kind text, amount int, day date, note text);
      insert into events values (1, 'a', 10, '2024-01-01', 'x'), (2, 'a', 20, '2024-01-02', 'y')
    run: run --event-time-start 2024-01-01 --event-time-end 2024-01-03
  - before: |
      update events set kind = 'b', amount = 11, day = '2024-01-03' where id = 1;
      insert into events values (3, 'c', 30, '2024-01-03', 'z')
    run: run --event-time-start 2024-01-02 --event-time-end 2024-01-04
  - before: alter table events drop column note; alter table events add column size int default 5; delete from events where id = 2
    run: run --event-time-start 2024-01-03 --event-time-end 2024-01-04
  - run: run --full-refresh --exclude batched
