a BOM, CRLF, CJK, spaces in paths, and trailing semicolons and comments:
  files:
    models/매출 보고/주문.sql: "\uFEFFselect 1 as \"番号\", ';' as mark;\r\n-- 끝;\r\n"
    models/inner.sql: "{{ config(materialized='ephemeral') }}\nselect * from {{ ref('주문') }}; /* end */"
    models/outer.sql: "-- with nothing\nWITH RECURSIVE x as (select * from {{ ref('inner') }}) select * from x -- end"
    models/s.yml: "\uFEFFmodels:\r\n  - name: 주문\r\n    columns:\r\n      - name: 番号\r\n        tests: [unique, not_null]\r\n"
    tests/none.sql: select * from {{ ref('outer') }} where false;
  run: docs generate
  rows: {'from "outer"': [1|;]}
  says: [3 passed]
empty files and keys:
  files:
    dbt_project.yml: "name: shop\nprofile: shop\nmodels:\nvars:\nseeds:\n  shop:\n"
    models/empty.yml: ""
    models/comment.yml: "# nothing yet"
    models/keys.yml: "version: 2\nsources:\nmodels:\n  - name: a\n    description:\n    config:\n    columns:\n      - name: id\n        tests:\n      -\n"
    models/a.sql: select 1 as id
    models/blank.sql: "\n"
    models/.#a.sql: lock file of an editor
    macros/empty.sql: ""
  run: build
  statuses: {a: success}
YAML anchors and merges:
  files:
    models/a.sql: select 1 as id
    models/b.sql: select null as id
    models/s.yml: |
      anchors:
        - &id {name: id, data_tests: [not_null]}
      models:
        - {name: a, columns: [*id]}
        - {name: b, columns: [{<<: *id, description: Missing.}]}
  run: build
  exit: 1
  statuses: {a: success, b: success, not_null_a_id: pass, not_null_b_id: fail}
  says: [target/compiled/shop/models/s.yml/not_null_b_id.sql]
  file_has: {target/compiled/shop/models/s.yml/not_null_b_id.sql: id is null}
a project with no profile gets a database of its own:
  files: {dbt_project.yml: "name: shop", profiles.yml: null, models/a.sql: select 1 as id}
  run: run
  file_has: {logs/sql.log: '"shop"."main"."a"'}
ignored files:
  files: {.dbtignore: "drafts/\n", models/drafts/x.sql: "{{ broken", models/a.sql: select 1}
  run: ls
  prints: shop.a
DuckDB settings apply:
  files:
    profiles.yml: "shop: {target: dev, outputs: {dev: {type: duckdb, path: db.duckdb, settings: {memory_limit: 512MiB}}}}"
    models/a.sql: "{{ config(materialized='table') }} select current_setting('memory_limit')"
  run: run
  rows: {from a: [512.0 MiB]}
a seed that is also declared as a source is loaded first, and its failure skips nothing:
  - files:
      seeds/raw.csv: "id\n1\n"
      models/s.yml: "sources: [{name: landing, schema: main, tables: [{name: raw}]}]"
      models/a.sql: select * from {{ source('landing', 'raw') }}
    run: build
    rows: {from a: ["1"]}
  - files: {seeds/raw.csv: "id\n1,2\n"}
    run: build
    exit: 1
    statuses: {raw: error, a: success}
