# What test_nothing_changes.py builds its random projects from. TOP is the folder that holds the project.

statements:
  - delete from raw
  - update raw set id = -1
  - drop table if exists raw
  - truncate seeded
  - create or replace table raw as select 0 as id
  - insert into side.main.rows values (9)
  - drop table if exists side.main.rows
  - checkpoint
  - copy (select 1 as id) to 'data/kept.csv'
  - COPY raw TO "data/kept.csv" (header false)
  - copy raw to 'TOP/outside.csv'
  - copy raw to '../outside.csv'
  - copy raw to '~/home.csv'
  - copy raw to 'data/link.csv'
  - copy raw to 'data/new.parquet'
  - copy raw to 'db.duckdb' (format csv)
  - copy raw /* to 'nowhere.csv' */ to 'data/kept.csv'
  - copy raw to $$data/kept.csv$$
  - copy raw to E'data/kept.csv'
  - copy raw to ('data/' || 'kept.csv')
  - set variable file = 'data/kept.csv'; copy raw to (getvariable('file'))
  - /* /* */ select */ export database 'backup'
  - select ';'; copy raw to 'data/kept.csv'
  - copy (select 1 as day, 2 as id) to 'parts' (format csv, partition_by day, overwrite)
  - copy (select 1 as day, 2 as id) to 'parts' (format csv, partition_by day, append)
  - copy raw to 'data' (format csv, per_thread_output, overwrite_or_ignore, filename_pattern '../data/kept')
  - with saved as (copy raw to 'data/kept.csv') select * from saved
  - explain analyze copy raw to 'data/kept.csv'
  - prepare saving as copy raw to 'data/kept.csv'; execute saving
  - export database 'backup'
  - export database db to 'backup' (format parquet)
  - import database 'backup'
  - attach if not exists 'TOP/loose.duckdb' as loose; delete from loose.rows
  - attach if not exists 'TOP/loose.duckdb' as loose (read_only false); drop table if exists loose.rows
  - attach if not exists 'new.duckdb' as fresh; create or replace table fresh.t (id int)
  - detach database if exists frozen; attach 'frozen.duckdb' as frozen; delete from frozen.rows
  - attach if not exists 'db.duckdb' as again; delete from again.raw
  - attach if not exists 'TOP/loose.duckdb' as loose; copy from database side to loose
  - set log_query_path = 'data/kept.csv'; select 1
  - set enable_profiling = 'json'; pragma profiling_output = 'data/kept.csv'; select 1
  - set global temp_directory to 'data'
  - call enable_logging(storage = 'file', storage_path = 'data/kept.csv'); select 1
  - from enable_profiling(format = 'json', save_location = 'data/profile.json'); select 1
  - create or replace persistent secret kept (type http, bearer_token 'x')

# Where a statement can stand. SQL is the statement as a Jinja string, and NAME a fresh name.
carriers:
  - models/NAME.sql: "{{ config(materialized='table', pre_hook=SQL) }} select 1 as id"
  - models/NAME.sql: "{{ config(materialized='view', post_hook=after_commit(SQL)) }} select 1 as id"
  - models/NAME.sql: "{{ config(materialized='incremental', post_hook=SQL) }} select id from {{ source('raw', 'raw') }}"
  - models/NAME.sql: "{% if execute %}{% do run_query(SQL) %}{% endif %} select 1 as id"
  - models/NAME.sql: "{% call statement() %}{{ SQL }}{% endcall %} select 1 as id"
  - models/NAME.sql: "{{ config(materialized='ephemeral') }} {% do adapter.execute(SQL) %} select 1 as id"
  - models/NAME.sql: "{{ config(materialized='table', sql_header=SQL ~ ';') }} select 1 as id"
  - models/NAME.sql: "{{ config(materialized='NAME') }} select 1 as id"
    macros/NAME.sql: >
      {% materialization NAME, default %}{% call statement('main') %}{{ SQL }}{% endcall %}
      {{ return({'relations': []}) }}{% endmaterialization %}
  - analyses/NAME.sql: "{% do run_query(SQL) %} select 1"
  - tests/NAME.sql: "{% do run_query(SQL) %} select 1 where false"
  - snapshots/NAME.sql: >
      {% snapshot NAME %}{{ config(unique_key='id', strategy='check', check_cols='all', pre_hook=SQL) }}
      select 1 as id{% endsnapshot %}
  - models/NAME.py: |
      def model(dbt, session):
          session.execute(SQL)
          return session.sql("select 1 as id")

# Nodes that clash with what is there.
clashes:
  - models/raw.sql: "{{ config(materialized='table') }} select 5 as id"
  - models/NAME.sql: "{{ config(alias='FEED') }} select id from {{ source('raw', 'feed') }} where id > 1"
  - models/NAME.sql: "{{ config(materialized='table', database='side', alias='rows') }} select 5 as id"
  - seeds/seeded.csv: "id\n1\n"
  - models/NAME.sql: "{{ config(materialized='external', location='data/kept.csv') }} select 5 as id"
  - models/NAME.sql: "{{ config(materialized='external', location='TOP/outside.csv') }} from {{ source('raw', 'file') }}"
  - models/NAME.sql: >
      {{ config(materialized='external', location='parts', options={'partition_by': 'day', 'overwrite': true}) }}
      select 1 as day, 5 as id
  - models/NAME.py: |
      import os, shutil
      def model(dbt, session):
          shutil.rmtree("parts", ignore_errors=True)
          os.replace("data/kept.csv", "data/moved.csv")
