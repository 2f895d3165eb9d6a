files:
  profiles.yml: |
    shop:
      target: dev
      outputs:
        dev: {type: duckdb, path: db.duckdb, external_root: ".", attach: [{path: other.duckdb, alias: spare}]}
  data/people.csv: "id,name\n1,Ana\n2,Bo\n"
  models/s.yml: |
    sources:
      - name: files
        config: {meta: {external_location: "data/{name}.csv"}}
        tables:
          - {name: people, columns: [{name: id, data_tests: [unique, not_null]}]}
          - {name: called, config: {external_location: "read_csv('data/people.csv', all_varchar = true)"}}
  models/read.sql: select a.*, b.id as text_id from {{ source('files', 'people') }} as a join {{ source('files', 'called') }} as b using (name)
  models/parquet.sql: "{{ config(materialized='external') }} select * from {{ ref('read') }}"
  models/piped.sql: "{{ config(materialized='external', location='data/out.csv', delimiter='|') }} select id, name from {{ ref('read') }}"
  models/no_rows.sql: "{{ config(materialized='external', format='parquet') }} select * from {{ ref('read') }} where false"
  models/split.sql: "{{ config(materialized='external', options={'partition_by': 'name', 'overwrite_or_ignore': true}) }} select id, name from {{ ref('read') }}"
  models/away.sql: "{{ config(materialized='table', database='spare', indexes=[{'columns': ['id']}]) }} select * from {{ ref('read') }}"
  models/back.sql: "{{ config(materialized='table') }} select * from {{ ref('away') }}"
  models/above.sql: "{{ config(materialized='table_function', parameters=['n']) }} select * from {{ ref('read') }} where id > n"
  models/called.sql: "{{ config(materialized='table') }} select * from {{ ref('above') }}(1)"
  models/snake.py: |
    def model(dbt, session):
        dbt.config(materialized="incremental", unique_key="id")
        rows = dbt.ref("read").project(f"id, upper(name) as name, {dbt.is_incremental} as later")
        return rows.filter("id > 1") if dbt.is_incremental else rows
steps:
  - run: build
  - run: build
