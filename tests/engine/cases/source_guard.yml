a model may not replace the source that it reads, and the rest of the build goes on:
  - files:
      models/s.yml: "sources: [{name: raw, schema: main, tables: [{name: orders}]}]"
      models/orders.sql: |
        {{ config(materialized='table', pre_hook={'sql': 'delete from orders', 'transaction': false}) }}
        select id from {{ source('raw', 'orders') }} where id < 2
      models/report.sql: select * from {{ ref('orders') }}
      models/other.sql: select count(*) as n from {{ source('raw', 'orders') }}
    before: create table orders as select range as id from range(5)
    run: build
    exit: 1
    statuses: {orders: error, report: skipped, other: success}
    says: [models/orders.sql, "The model 'orders' would replace the source 'raw.orders'", --full-refresh]
    rows: {select count(*) from orders: ["5"]}
  - {run: retry, exit: 1, says: [raw.orders], rows: {select count(*) from orders: ["5"]}}
  - {run: run --empty, exit: 1, says: [raw.orders], rows: {select count(*) from orders: ["5"]}}
  - files:
      models/orders.sql: "{{ config(materialized='table') }} select id from {{ source('raw', 'orders') }} where id < 2"
    run: build --full-refresh
    rows: {select count(*) from orders: ["2"]}
a source is recognised however its name is spelled:
  files:
    models/s.yml: |
      sources:
        - name: raw
          schema: MAIN
          database: DB
          tables:
            - {name: first, identifier: A}
            - {name: second, identifier: '"B b"', quoting: {identifier: false}}
    models/a.sql: select 1 as id from {{ source('raw', 'first') }}
    models/b.sql: "{{ config(materialized='table', alias='b B') }} select 1 as id from {{ source('raw', 'second') }}"
  before: create table a as select 7 as id; create table "B b" as select 8 as id
  run: run
  exit: 1
  statuses: {a: error, b: error}
  says: [raw.first, raw.second]
  rows: {from a: ["7"], from "B b": ["8"]}
a source that is read through other models is protected too:
  - files:
      models/s.yml: "sources: [{name: raw, schema: main, tables: [{name: orders}]}]"
      models/inline.sql: "{{ config(materialized='ephemeral') }} select * from {{ source('raw', 'orders') }}"
      models/stg.sql: select * from {{ ref('inline') }}
      models/orders.sql: "{{ config(materialized='table') }} select id from {{ ref('stg') }} where id < 2"
    before: create table orders as select range as id from range(5)
    run: run
    exit: 1
    statuses: {stg: success, orders: error}
    says: [raw.orders -> inline -> stg -> orders]
    rows: {select count(*) from orders: ["5"]}
  - {run: run --select orders, exit: 1, rows: {select count(*) from orders: ["5"]}}
an incremental model may add to its source, but not replace it:
  - files:
      models/s.yml: "sources: [{name: raw, schema: main, tables: [{name: log}, {name: seen}]}]"
      models/log.sql: "{{ config(materialized='incremental') }} select max(id) + 1 as id from {{ source('raw', 'log') }}"
    before: create table log as select 1 as id; create view seen as select 1 as id
    run: run
    rows: {from log order by id: ["1", "2"]}
  - files:
      models/log.sql: |
        {{ config(materialized='incremental', full_refresh=true) }}
        select max(id) + 1 as id from {{ source('raw', 'log') }}
      models/seen.sql: "{{ config(materialized='incremental') }} select 2 as id from {{ source('raw', 'seen') }}"
    run: run
    exit: 1
    statuses: {log: error, seen: error}
    rows: {from log order by id: ["1", "2"], from seen: ["1"]}
a custom materialization may not replace a source through a built-in one:
  files:
    macros/m.sql: "{% materialization mine, default %}{{ return(dbt.materialization_table_default()) }}{% endmaterialization %}"
    models/s.yml: "sources: [{name: raw, schema: main, tables: [{name: orders}]}]"
    models/orders.sql: "{{ config(materialized='mine') }} select 0 as id from {{ source('raw', 'orders') }}"
  before: create table orders as select 7 as id
  run: run
  exit: 1
  says: [raw.orders]
  rows: {from orders: ["7"]}
an external model may not overwrite the file that it reads:
  - files:
      orders.csv: "id,note\n1,a\n2,kept\n"
      models/s.yml: "sources: [{name: raw, meta: {external_location: ./orders.csv}, tables: [{name: o}]}]"
      models/stg.sql: select * from {{ source('raw', 'o') }}
      models/first.sql: "{{ config(materialized='external', location='orders.csv') }} select id from {{ ref('stg') }} where id = 1"
      models/copy.sql: "{{ config(materialized='external', location='copy.csv') }} select * from {{ ref('stg') }}"
    run: build
    exit: 1
    statuses: {stg: success, first: error, copy: success}
    says: [raw.o, --full-refresh]
    file_has: {orders.csv: kept}
a seed or a model may fill a source that only others read:
  - files:
      seeds/codes.csv: "id\n1\n"
      models/s.yml: |
        sources:
          - {name: raw, schema: main, tables: [{name: codes}, {name: filled}]}
          - {name: landing, schema: landing, tables: [{name: filled}]}
      models/filled.sql: "{{ config(materialized='table') }} from {{ source('raw', 'codes') }} union all from {{ source('landing', 'filled') }}"
      models/reader.sql: |
        -- depends_on: {{ ref('filled') }}
        select * from {{ source('raw', 'filled') }}
    before: create schema landing; create table landing.filled as select 2 as id
    run: build
  - {run: build, rows: {from reader order by id: ["1", "2"]}}
a file source and a table function do not share a name with a table:
  - files:
      orders.csv: "id\n1\n"
      models/s.yml: |
        sources:
          - {name: raw, schema: main, tables: [{name: orders, meta: {external_location: orders.csv}}, {name: items}]}
      models/orders.sql: "{{ config(materialized='table') }} from {{ source('raw', 'orders') }}"
      models/items.sql: "{{ config(materialized='table_function') }} from {{ source('raw', 'items') }}"
    before: create table items as select 2 as id
    run: build
  - {run: build, rows: {from orders: ["1"], from items(): ["2"]}}
