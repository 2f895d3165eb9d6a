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
  - files: {models/a.sql: "{{ config(materialized='incremental', merge_clauses={'a': 1}) }} select 1"}
    run: parse
    exit: 2
    says: [merge_clauses]
  - files: {models/a.sql: select 1, functions/f.yml: "functions: [{name: f}]"}
    run: parse
    exit: 2
    says: [functions]
  - files:
      functions/f.yml: null
      dbt_project.yml: "name: shop\nprofile: shop\nrequire-dbt-version: '>=3.0.0'"
    run: parse
    exit: 2
    says: ["dbt_project.yml, line 3", ">=3.0.0"]
a package that is not installed:
  files: {packages.yml: "packages: [{local: ../other}]", models/a.sql: "select {{ other.thing() }}"}
  run: run
  exit: 2
  says: [sitegen deps]
