a cycle names every model in it:
  files:
    models/rock.sql: select * from {{ ref('paper') }}
    models/paper.sql: select * from {{ ref('scissors') }}
    models/scissors.sql: select * from {{ ref('rock') }}
  run: run
  exit: 2
  says: [rock, paper, scissors, line 1]
two models of one name:
  files: {models/old/stock.sql: select 1, models/new/stock.sql: select 2}
  run: run
  exit: 2
  says: [old/stock.sql, new/stock.sql]
two models with one relation:
  files: {models/a.sql: "{{ config(alias='b') }} select 1", models/b.sql: select 2}
  run: run
  exit: 2
  says: [would both be built as]
a missing profile:
  files: {dbt_project.yml: "name: shop\nprofile: shpo"}
  run: run
  exit: 2
  says: ["dbt_project.yml, line 2", shpo, profiles.yml, "Did you mean 'shop'?"]
a missing target:
  run: run --target prod
  exit: 2
  says: [no target 'prod', dev]
an unknown warehouse points to artifacts:
  files: {profiles.yml: "shop: {target: dev, outputs: {dev: {type: teradata}}}"}
  run: run
  exit: 2
  says: [teradata, --from-artifacts]
a misspelt ref, counted past leading blank lines:
  files:
    models/invoices.sql: select 1 as id
    models/summary.sql: "\n\nselect count(*)\nfrom {{ ref('invocies') }}"
  run: run
  exit: 2
  says: ["models/summary.sql, line 4", "from {{ ref('invocies') }}", "Did you mean 'invoices'?"]
all mistakes come at once:
  files:
    models/a.sql: select * from {{ ref('nope') }}
    models/b.sql: "select 1\n{% if %}"
    models/c.sql: select * from {{ source('crm', 'people') }}
    models/d.sql: select * from {{ ref('b') }}
    models/broken.yml: "models:\n  - name: a\n   description: x"
  run: parse
  exit: 2
  says: ["a.sql, line 1", "b.sql, line 2", "'crm.people' is not declared", "broken.yml, line 3", 4 errors]
a ref to a disabled model:
  files: {models/a.sql: "{{ config(enabled=false) }} select 1", models/b.sql: "select * from {{ ref('a') }}"}
  run: parse
  exit: 2
  says: ["'a' is disabled"]
an unknown macro fails only its model:
  files:
    macros/money.sql: "{% macro to_euro(x) %}{{ x }}{% endmacro %}"
    models/fine.sql: select 1 as id
    models/prices.sql: "select\n  1 as id,\n  {{ to_euros('250') }} as price"
  run: run
  exit: 1
  says: ["prices.sql, line 3", to_euros, "Did you mean 'to_euro'?"]
  statuses: {fine: success, prices: error}
an error inside a macro gives both places:
  files:
    macros/m.sql: "\n{% macro halve(x) %}\n{% if execute %}{{ x / 0 }}{% endif %}\n{% endmacro %}"
    models/a.sql: "select\n{{ halve(1) }}"
  run: run
  exit: 1
  says: ["models/a.sql, line 2", "macros/m.sql, line 3"]
an SQL error points at the model's own line:
  files:
    models/inner.sql: "{{ config(materialized='ephemeral') }}\nselect 1 as id\n\n\n"
    models/a.sql: |
      {{ config(materialized='table') }}
      select
      {% for n in range(5) %}
        {{ n }} as c{{ n }},
      {% endfor %}
        idd,
        id
      from {{ ref('inner') }}
  run: run
  exit: 1
  says: ["models/a.sql, line 6", "idd,"]
a source that is not loaded:
  files:
    models/s.yml: "sources:\n  - name: crm\n    tables:\n      - name: people"
    models/a.sql: select * from {{ source('crm', 'people') }}
  run: run
  exit: 1
  says: ["models/a.sql, line 1", "'crm.people' (models/s.yml, line 4) is not loaded"]
a ref that parsing cannot see:
  files:
    models/a.sql: select 1 as id
    models/b.sql: "select * from {% if execute %}{{ ref('a') }}{% endif %}"
  run: run
  exit: 1
  says: ["-- depends_on: {{ ref('a') }}"]
a model that is not UTF-8:
  files: {models/menu.sql: !!binary LS0KJ2Ny6G1lJw==}
  run: run
  exit: 2
  says: ["menu.sql, line 2", UTF-8]
a missing doc block:
  files:
    models/a.sql: select 1
    models/d.md: "{% docs status %}x{% enddocs %}"
    models/s.yml: "models:\n  - name: a\n    description: '{{ doc(\"staus\") }}'"
  run: parse
  exit: 2
  says: ["s.yml, line 3", "Did you mean 'status'?"]
an unquoted doc call:
  files: {models/s.yml: "models:\n  - name: a\n    description: {{ doc('x') }}"}
  run: parse
  exit: 2
  says: ["s.yml, line 3", quotes]
a doc block that never ends:
  files: {models/d.md: "text\n{% docs status %}x"}
  run: parse
  exit: 2
  says: ["d.md, line 2", enddocs]
a wrong shape in YAML:
  files: {models/a.sql: select 1, models/s.yml: "models:\n  - name: a\n    columns:\n      - id"}
  run: parse
  exit: 2
  says: ["s.yml, line 3", "- name: id"]
a misspelt test:
  files:
    models/a.sql: select 1 as id
    models/s.yml: "models:\n  - name: a\n    columns:\n      - name: id\n        data_tests: [uniqe]"
  run: build
  exit: 1
  says: ["s.yml, line 5", "Did you mean 'unique'?"]
a test that lacks an argument:
  files:
    models/a.sql: select 1 as id
    models/s.yml: "models: [{name: a, columns: [{name: id, data_tests: [not_null, accepted_values]}]}]"
  run: build
  exit: 1
  says: ["'values'"]
  statuses: {a: success, not_null_a_id: pass, accepted_values_a_id: error}
a misspelt materialization:
  files: {models/a.sql: "{{ config(materialized='tabel') }} select 1"}
  run: run
  exit: 1
  says: ["Did you mean 'table'?"]
a missing variable and environment variable:
  - files: {models/a.sql: "select {{ var('day') }}"}
    run: run
    exit: 1
    says: ["a.sql, line 1", "--vars"]
  - files: {models/a.sql: "select {{ env_var('SITEGEN_UNSET') }}"}
    run: run
    exit: 2
    says: ["a.sql, line 1", SITEGEN_UNSET]
a misspelt selector is reported and the rest runs:
  files: {models/apples.sql: select 1, models/pears.sql: select 2}
  run: run --select apples paers
  says: [paers, "Did you mean 'pears'?"]
  statuses: {apples: success}
warn-error makes a warning fatal:
  - files: {models/a.sql: select 1}
    run: --warn-error run --select nothing
    exit: 2
  - run: "run --select nothing --warn-error-options '{silence: [NoNodesForSelectionCriteria]}'"
    never_says: [matches nothing]
a private model outside its group:
  files:
    models/a.sql: "{{ config(access='private', group='finance') }} select 1"
    models/b.sql: select * from {{ ref('a') }}
    models/g.yml: "groups: [{name: finance, owner: {name: Finance}}]"
  run: parse
  exit: 2
  says: [private to the group 'finance']
what is not supported is refused by name:
  - files: {models/a.sql: "{{ config(materialized='incremental', plugin='glue') }} select 1"}
    run: parse
    exit: 2
    says: [plugin]
  - files:
      models/a.sql: select 1
      seeds/s.csv: "a\n1"
      macros/m.sql: "{% macro duckdb__load_csv_rows(model, table) %}{% endmacro %}"
    run: build
    exit: 1
    says: ["macros/m.sql, line 1", load_csv_rows]
    statuses: {a: success, s: error}
  - files:
      dbt_project.yml: "name: shop\nprofile: shop\nrequire-dbt-version: '>=3.0.0'"
    run: parse
    exit: 2
    says: ["dbt_project.yml, line 3", ">=3.0.0"]
a package that is not installed:
  files: {packages.yml: "packages: [{local: ../other}]", models/a.sql: "select {{ other.thing() }}"}
  run: run
  exit: 2
  says: [sitegen deps]
a wrong config is reported where it is written, once:
  - files:
      dbt_project.yml: "name: shop\nprofile: shop\nmodels:\n  shop:\n    +enabled: maybe"
      models/a.sql: select 1
      models/b.sql: select 1
    run: parse
    exit: 2
    says: ["dbt_project.yml, line 5", maybe]
    never_says: [models/a.sql]
  - files:
      dbt_project.yml: "name: shop\nprofile: shop"
      models/s.yml: "models:\n  - name: a\n    config:\n      access: pubic"
    run: parse
    exit: 2
    says: ["models/s.yml, line 4", pubic]
a snapshot cannot be made a table, which would replace its history:
  files:
    snapshots/s.sql: "{% snapshot s %}{{ config(unique_key='a', strategy='check', check_cols='all', materialized='table') }} select 1 as a{% endsnapshot %}"
  run: snapshot
  exit: 2
  says: ["A snapshot cannot have `materialized: table`"]
keys that have no effect are pointed out, and a project's own are not:
  files:
    profiles.yml: "shop: {target: dev, outputs: {dev: {type: duckdb, pth: db.duckdb}}}"
    models/a.sql: "{{ config(materialised='table', team='sales') }} select 1 as id"
    models/s.yml: "models:\n  - name: a\n    materialized: table\n    columns:\n      - {name: id, test: [unique], steward: sales}"
  run: parse --warn-error
  says: ["'path'?", "'materialized'?", "line 3: `materialized` has no effect here", "line 5: `test`"]
  never_says: [team, steward]
folder settings that reach nothing:
  - files:
      dbt_project.yml: "name: shop\nprofile: shop\nmodels:\n  shop:\n    stagin: {+materialized: table}\n    persist_docs: {relation: true}"
      models/staging/a.sql: select 1
    run: parse
    says: ["dbt_project.yml, line 5", "Did you mean 'staging'?", "write `+persist_docs`"]
  - {run: parse --warn-error, exit: 2}
a deprecated model and what reads it:
  - files:
      models/a.sql: select 1
      models/b.sql: select * from {{ ref('a') }}
      models/s.yml: "models: [{name: a, deprecation_date: 2020-01-01}]"
    run: parse
    says: [past its `deprecation_date`, "models/b.sql: Its parent 'a' is deprecated from 2020-01-01"]
  - {run: "parse --warn-error-options '{error: [DeprecatedReference]}'", exit: 2}
an SQL error in an ephemeral model points at that model:
  files:
    models/e.sql: "{{ config(materialized='ephemeral') }}\nselect\n  nope"
    models/a.sql: select * from {{ ref('e') }}
  run: run
  exit: 1
  says: ["models/e.sql, line 3"]
slips in Jinja:
  - files:
      models/a.sql: "{{ adapter.get_colums_in_relation(this) }}"
      models/b.sql: "{{ dbt.date_add('day', 1, 'now()') }}"
      models/c.sql: "{{ config(post_hook='selec 1') }} select 1"
    run: run
    exit: 1
    says: ["'get_columns_in_relation'?", "'dateadd'?", one of its hooks]
    never_says: [sitegen.templating]
  - files:
      models/a.sql: "select {{ run_query('select 1')[0][0] + 1 }}"
      models/b.sql: "select {{ dbt.dateadd('day') }}"
    run: parse
    exit: 2
    says: ["{% if execute %}", The arguments of `dateadd` are wrong]
a database that is not the one at the path:
  files:
    profiles.yml: "shop: {target: dev, outputs: {dev: {type: duckdb, path: db.duckdb, database: other}}}"
    models/a.sql: select 1
  run: run
  exit: 2
  says: ["`database` is 'other'"]
a fail_calc that gives text:
  files: {tests/t.sql: "{{ config(fail_calc='max(a)', warn_if='is null', error_if='is null') }} select 'x' as a"}
  run: test
  exit: 1
  says: [did not give one number]
an unknown on_schema_change is ignored aloud:
  - files: {models/a.sql: "{{ config(materialized='incremental', on_schema_change='sync_all_column') }} select 1 as id"}
    run: run
  - {run: run, says: ["'sync_all_columns'?"], rows: {select count(*) from a: ["2"]}}
a section that is written twice:
  files:
    models/a.sql: select 1 as id
    models/s.yml: "models: [{name: a, columns: [{name: id, data_tests: [unique]}]}]\nmodels: [{name: a}]"
  run: parse
  says: ["models/s.yml, line 2: `models` stands more than once"]
a version's file given as a list:
  files:
    models/a_v1.sql: select 1 as id
    models/a.yml: "models: [{name: a, versions: [{v: 1, defined_in: [a_v1]}]}]"
  run: parse
  exit: 2
  says: ["`defined_in` must be text"]
a tab or an invisible space in YAML:
  - {files: {models/m.sql: select 1, models/s.yml: "models:\n\t- name: m\n"}, run: parse, exit: 2, says: ["line 2", a tab]}
  - {files: {models/s.yml: "models:\n  - name:\u3000m\n    description: x\n"}, run: parse, exit: 2, says: ["line 2", U+3000]}
  - {files: {models/s.yml: "models:\n\u00a0\u00a0- name: m\n"}, run: parse, exit: 2, says: ["line 2", no-break space]}
  - {files: {models/s.yml: "models:\n  - name: m\n    description: |\n      \u3000- 注文\n      a:\u3000b\n"}, run: parse}
YAML in UTF-16:
  files: {models/s.yml: !!binary //5hADoAIAAxAAoA}
  run: parse
  exit: 2
  says: [s.yml, is UTF-16]
damaged results under --state are named:
  - files:
      models/m.sql: select 1
      old/run_results.json: '{"results": [1]}'
      old/sources.json: '{"results": [{"unique_id": "source.shop.a.b", "max_loaded_at": "soon"}]}'
    run: ls --select result:error --state old
    exit: 2
    says: [run_results.json, cannot be read]
  - {run: "ls --select source_status:fresher --state old", exit: 2, says: [old/sources.json, cannot be read]}
