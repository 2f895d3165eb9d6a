alternate: true
clocked:
  checked: &clock [dbt_scd_id, dbt_updated_at, dbt_valid_from, dbt_valid_to]
  marked: *clock
  invalidated: [dbt_valid_to]
files:
  models/s.yml: "sources: [{name: main, tables: [{name: people}]}]"
  snapshots/timed.sql: |
    {% snapshot timed %}
    {{ config(target_schema='history', unique_key='id', strategy='timestamp', updated_at='changed') }}
    select * from {{ source('main', 'people') }}
    {% endsnapshot %}
    {% snapshot invalidated %}
    {{ config(unique_key="id || '-' || team", strategy='timestamp', updated_at='changed', invalidate_hard_deletes=true) }}
    select id, team, city, changed from {{ source('main', 'people') }}
    {% endsnapshot %}
  snapshots/others.yml: |
    snapshots:
      - name: checked
        relation: source('main', 'people')
        config: {unique_key: [id, team], strategy: check, check_cols: [city]}
      - name: marked
        relation: source('main', 'people')
        config: {unique_key: id, strategy: check, check_cols: all, hard_deletes: new_record}
      - name: renamed
        relation: source('main', 'people')
        config:
          schema: history
          unique_key: id
          strategy: check
          check_cols: [city]
          updated_at: changed
          dbt_valid_to_current: "timestamp '9999-12-31'"
          snapshot_meta_column_names: {dbt_valid_from: starts, dbt_valid_to: ends}
steps:
  - before: |
      create table people (id int, team text, city text, changed timestamp);
      insert into people values (1, 'a', 'Seoul', '2024-01-01'), (2, 'a', null, '2024-01-01'), (3, 'b', 'Kyoto', '2024-01-01')
    run: snapshot
  - before: update people set city = 'Busan', changed = '2024-02-01' where id < 3; delete from people where id = 3
    run: snapshot
  - before: insert into people values (3, 'b', 'Nara', '2024-03-01'); alter table people add column size int default 1
    run: snapshot
  - before: update people set city = null, changed = '2024-04-01' where id = 1; delete from people where id = 2
    run: snapshot
