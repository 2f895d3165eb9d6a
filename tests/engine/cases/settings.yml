vars.yml serves models, YAML and dbt_project.yml, and the command line beats it:
  - files:
      vars.yml: "vars: {rate: 21, kind: table, word: plain, shop: {unit: yen}}"
      dbt_project.yml: "name: shop\nprofile: shop\nmodels: {+materialized: \"{{ var('kind') }}\"}"
      models/m.sql: "select {{ var('rate') }} as rate, '{{ var('unit') }}' as unit"
      models/m.yml: "models: [{name: m, description: \"{{ var('word') }} words\"}]"
    run: docs generate --build
    rows: {"select *, (select count(*) from duckdb_tables()) from m": [21|yen|1]}
    site_has: [plain words]
  - files: {vars.yml: "vars: {rate: 22, kind: table, word: other, unit: won}"}
    run: docs generate --no-build
    site_has: [other words, won]
  - run: "build --vars 'rate: 5'"
    rows: {select * from m: [5|won]}

vars in both files are refused:
  files:
    vars.yml: "vars: {a: 1}"
    dbt_project.yml: "name: shop\nprofile: shop\nvars: {b: 2}"
  run: parse
  exit: 2
  says: ["dbt_project.yml, line 3", Both this file and vars.yml]

.env fills what the environment leaves unset, and is never published:
  - files:
      .env: "# local\nexport REGION='north-9f3'\nZONE=${REGION}/b\nTIER=low\n\nnot a setting hunter22\n"
      models/m.sql: "select '{{ env_var('ZONE') }}' as zone, '{{ env_var('TIER') }}' as tier"
      models/m.yml: "models: [{name: m, description: \"In {{ env_var('REGION') }}\"}]"
    run: docs generate --build
    env: {TIER: high}
    rows: {select * from m: [north-9f3/b|high]}
    says: [".env, line 6"]
    never_says: [hunter22]
    site_lacks: [north-9f3]
    nodes: {models/m: {status: untested}}
  - files: {.env: "REGION=south\nZONE=c\nTIER=low\n"}
    run: compile
    file_has: {target/compiled/shop/models/m.sql: "'c' as zone, 'low'"}

.env sets flags, and its secrets are masked:
  files:
    .env: "DBT_TARGET=prod\nDBT_ENV_SECRET_KEY=hunter22"
    profiles.yml: "shop: {target: dev, outputs: {prod: {type: duckdb, path: db.duckdb}}}"
    models/m.sql: "select error('hunter' || '22')"
    dbt_project.yml: "name: shop\nprofile: shop\nmodels: {+materialized: table}"
  run: build
  exit: 1
  says: ["*****"]
  never_says: [hunter22]

a .env that dbt would not find is named:
  files:
    inner/dbt_project.yml: "name: inner"
    inner/.env: A=1
  run: parse --project-dir inner
  says: [inner/.env, is not read]

a virtualenv called .env is left alone:
  files: {.env/pyvenv.cfg: "", models/m.sql: select 1}
  run: parse

a project that requires dbt 1.11 or 1.12 is accepted:
  - files: {dbt_project.yml: "name: shop\nprofile: shop\nrequire-dbt-version: ['>=1.11.0', '<1.12.0']"}
    run: parse
  - files:
      dbt_project.yml: "name: shop\nprofile: shop\nrequire-dbt-version: '>=1.12.0'"
      models/m.sql: "select '{{ dbt_version[:4] }}'"
    run: build
    rows: {select * from m: ["1.12"]}
  - files: {dbt_project.yml: "name: shop\nprofile: shop\nrequire-dbt-version: '<1.11.0'"}
    run: parse
    exit: 2

a failed on-run-start skips the models, unless the flag says otherwise:
  - files:
      dbt_project.yml: "name: shop\nprofile: shop\non-run-start: select error('guard')"
      models/m.sql: select 1
    run: build
    exit: 1
    statuses: {shop-on-run-start-0: error, m: skipped}
  - files:
      dbt_project.yml: |
        name: shop
        profile: shop
        on-run-start: select error('guard')
        flags: {skip_nodes_if_on_run_start_fails: false}
    run: build
    exit: 1
    statuses: {shop-on-run-start-0: error, m: success}

run-operation takes SQL in place of a macro:
  - files: {models/m.sql: select 7 as n}
    run: build
  - run: "run-operation --sql 'create table copy as select * from {{ ref(\"m\") }}; insert into copy values (8);'"
    rows: {select * from copy: ["7", "8"]}
  - {run: run-operation --sql 'select nothing', exit: 1, says: [nothing]}
  - {run: run-operation a --sql 'select 1', exit: 2, says: [either]}
  - {run: run-operation, exit: 2, says: [either]}

a pointer never replaces another node's relation:
  files:
    models/m_v1.sql: select 1 as id
    seeds/kept.csv: "id\n5\n"
    models/m.yml: "models: [{name: m, versions: [{v: 1}], config: {latest_version_pointer: {enabled: true, alias: kept}}}]"
  run: build
  exit: 1
  says: ["would replace 'kept'"]
  rows: {select * from kept: ["5"]}

a selector that names itself is refused:
  files: {selectors.yml: "selectors: [{name: a, definition: 'selector:a+'}]"}
  run: ls --selector a
  exit: 2
  says: [refers to itself]

state:modified compares settings as they are written:
  - files:
      models/a.sql: "{{ config(materialized=env_var('KIND'), pre_hook=\"select '\" ~ env_var('KIND') ~ \"'\") }} select 1"
      models/b.sql: select 1
      models/m.yml: |
        models: [{name: b, config: {materialized: "{{ env_var('KIND') }}"}}]
        sources: [{name: s, schema: "{{ env_var('KIND') }}", tables: [{name: t}]}]
    run: parse --target-path before
    env: {KIND: view}
  - {run: ls -s state:modified --state before, env: {KIND: table}, prints: ""}
  - files:
      dbt_project.yml: "name: shop\nprofile: shop\nflags: {state_modified_compare_more_unrendered_values: false}"
    run: ls -s state:modified --state before
    env: {KIND: table}
    prints: shop.a shop.b source:shop.s.t

a macro's described arguments must be its own:
  files:
    macros/m.sql: "{% macro m(a, b='%}') %}{% endmacro %}{% test t(model) %}{% endtest %}"
    macros/m.yml: "macros: [{name: m, arguments: [{name: a}]}, {name: test_t, arguments: [{name: model}]}]"
  run: parse --warn-error
  exit: 2
  says: ["'m' takes (a, b), but this describes (a)"]
  never_says: [test_t]

a slip among a metric's keys is named:
  files:
    models/m.sql: select 1 as a
    models/m.yml: "models: [{name: m, semantic_model: true, metrics: [{name: t, type: simple, agg: sum, fill_null_with: 0}]}]"
  run: parse
  says: ["Did you mean 'fill_nulls_with'"]
a secret that .env copies into another variable is not printed:
  - files:
      .env: |
        DBT_ENV_SECRET_KEY='swordfish"\é'
        COPY=${DBT_ENV_SECRET_KEY}
        DBT_ENV_SECRET_PLAIN=swordfish2
        NAME=${DBT_ENV_SECRET_PLAIN}
      models/m.sql: |
        {{ config(meta={'key': env_var('COPY')}) }}
        select '{{ env_var('COPY') }}' as x, [x] as {{ env_var('NAME') }}
    run: compile --select m
    says: ["*****"]
    never_says: [swordfish]
  - {run: compile --select m --output json, says: ["*****"], never_says: [swordfish]}
  - {run: show --select m, says: ["*****"], never_says: [swordfish]}
  - {run: show --select m --output json, says: ["*****"], never_says: [swordfish]}
  - {run: ls --output json, says: ["*****"], never_says: [swordfish]}
