a template error costs one node, and its children are skipped:
  - files: &broken
      models/people.sql: select 1 as id
      models/broken.sql: "select id\nfrom {{ ref('people') }} {% if %}\njoin {{ ref('only_in_a_dead_branch') }}"
      models/child.sql: select id from {{ ref('broken') }}
      models/other.sql: select id from {{ ref('people') }}
      models/s.yml: "models: [{name: broken, description: All orders., columns: [{name: id, tests: [unique]}]}]"
    run: docs generate
    exit: 1
    says: ["models/broken.sql, line 2"]
    statuses: {people: success, other: success, broken: error, child: skipped, unique_broken_id: skipped}
    nodes:
      models/broken:
        {status: error, fault.kind: template, fault.line: 2, description: All orders., columns.0.name: id,
         parents: [model.shop.people], lineage_status: untraced}
      models/child: {status: skipped, columns.0.inputs.0.node: model.shop.broken}
    site_has: [Its Jinja has an error]
  - {run: docs generate --no-build, says: ["models/broken.sql, line 2"]}
  - {run: docs generate --no-build --strict, exit: 1}
  - {run: docs generate --select people}
  - {run: lineage other.id, says: [people.id, "models/broken.sql, line 2"]}
  - {run: impact people, says: [broken, child]}
  - {run: docs check, exit: 1, says: ["models/broken.sql, line 2", "[unreadable]"]}
  - {run: parse, exit: 2, says: ["models/broken.sql, line 2"]}
  - {run: build --select people, exit: 2}
a node that was not selected still holds its children back:
  - files:
      models/a.sql: "{{ config(materialized='table') }} select 1 as id"
      models/b.sql: "{{ config(materialized='table') }} select id from {{ ref('a') }}"
    run: build
  - files: {models/a.sql: "{{ config(materialized='table', schema=env_var('UNSET')) }} select 2 as id"}
    run: docs generate --build --select b
    exit: 1
    statuses: {b: skipped}
    rows: {select id from a: ["1"], "select schema_name from duckdb_schemas() where not internal": []}
an earlier pass does not outlive the variable that it was run with:
  - files:
      models/a.sql: select {{ env_var('N') }} as id
      models/s.yml: >-
        {models: [{name: a, columns: [{name: id, tests: [unique]}]}],
         exposures: [{name: e, type: dashboard, owner: {name: x}, depends_on: ["ref('a')"]}]}
    run: docs generate --build
    env: {N: "1"}
    nodes: {models/a: {status: pass, fault: null}}
  - run: docs generate --no-build
    nodes:
      models/a: {status: outdated, fault.kind: environment, fault.name: N, exists: true}
      exposures/e: {verdict.status: not_run}
  - run: docs generate --no-build
    env: {N: "1"}
    nodes: {models/a: {status: pass, fault: null}}
an unset variable in dbt_project.yml touches only its folder, which is still traced:
  - files:
      dbt_project.yml: |
        name: shop
        profile: shop
        vars: {late: "{{ env_var('LATE') }}"}
        models:
          shop:
            marts: {+schema: "{{ env_var('MARTS') }}"}
      models/a.sql: select 1 as id
      models/marts/b.sql: select id from {{ ref('a') }}
      models/c.sql: select id from {{ ref('b') }}
      models/d.sql: select {{ var('late') }} as id
    run: docs generate
    exit: 1
    says: ["dbt_project.yml, line 6", MARTS, LATE]
    statuses: {a: success, b: error, c: skipped, d: error}
    nodes:
      models/b: {fault.name: MARTS, fault.path: dbt_project.yml, relation: "", exists: null, lineage_status: traced}
      models/c: {fault: null, columns.0.inputs.0.node: model.shop.b}
    site_has: [the real SQL may differ]
  - {run: run --select a, exit: 2, says: ["dbt_project.yml, line 6"]}
  - {run: debug, exit: 1, says: [MARTS]}
a source whose place is unknown keeps its columns, and its sibling is untouched:
  files:
    models/s.yml: |
      sources:
        - name: raw
          tables:
            - {name: orders, identifier: "{{ env_var('TABLE') }}", columns: [{name: id, description: Key.}]}
            - {name: people}
        - name: crm
          database: "{{ var('crm') }}"
          freshness: {warn_after: {count: "{{ env_var('HOURS') }}", period: hour}}
          tables: [{name: orders}]
    models/a.sql: select o.id, c.n from {{ source('raw', 'orders') }} o, {{ source('crm', 'orders') }} c
  run: docs generate --no-build
  says: ["models/s.yml, line 4", "models/s.yml, line 7", "models/s.yml, line 8"]
  nodes:
    sources/raw.orders: {status: not_run, fault.kind: environment, columns.0.description: Key., exists: null}
    sources/raw.people: {fault: null}
    sources/crm.orders: {fault.kind: variable, fault.name: crm}
    models/a: {columns.0.inputs.0.node: source.shop.raw.orders, columns.1.inputs.0.node: source.shop.crm.orders}
a description that does not render is shown as written:
  files:
    models/a.sql: select 1 as id
    models/s.yml: "models:\n  - name: a\n    description: See {{ doc('gone') }}\n    columns: [{name: id, description: Key.}]"
    models/d.md: "{% docs other %}\n{{ nope() }}\n{% enddocs %}"
  run: docs generate --no-build
  says: ["models/s.yml, line 3", "models/d.md, line 2"]
  nodes: {models/a: {description: "See {{ doc('gone') }}", columns.0.description: Key., lineage_status: traced}}
a test that cannot be read is an error, and its model does not pass:
  files:
    models/a.sql: select 1 as id
    models/s.yml: >-
      models: [{name: a, columns: [{name: id, tests: [unique,
      {not_null: {config: {where: "id > {{ env_var('FROM') }}"}}}]}]}]
  run: docs generate
  statuses: {a: success, unique_a_id: pass, not_null_a_id: error}
  nodes: {models/a: {status: error}}
a function that the warehouse cannot have has a page, and its callers are traced:
  - files:
      functions/double.js: return n * 2
      functions/f.yml: >-
        functions: [{name: double, description: Twice n., arguments: [{name: n, data_type: int}],
        returns: {data_type: int}}]
      models/a.sql: select 1 as id
      models/b.sql: "select\n{{ function('double') }}(id) as twice from {{ ref('a') }}"
    run: docs generate
    exit: 1
    says: [functions/double.js, Functions in JavaScript are not supported on duckdb]
    statuses: {a: success, double: error, b: skipped}
    nodes:
      functions/double: {description: Twice n., fault.kind: unsupported, details: {Arguments: n int, Returns: int}}
      models/b: {columns.0.inputs.0.column: id, parents.1: function.shop.double}
  - {run: docs check, says: ["warning: functions/double.js"]}
  - {run: docs generate --from-artifacts target --output again}
  - {run: build, exit: 2, says: [not supported]}
an unsupported or invalid config:
  files:
    models/a.sql: "{{ config(materialized='external', plugin='glue') }} select 1 as id"
    models/b.sql: "{{ config(access='everyone', tags=['x']) }} select 1 as id"
    models/c.py: "def model(dbt, session):\n    return dbt.ref('b').limit("
  run: docs generate --build
  exit: 1
  statuses: {a: error, b: error, c: error}
  nodes:
    models/a: {fault.kind: unsupported, lineage_status: traced}
    models/b: {fault.kind: config, tags: [x]}
    models/c: {parents: [model.shop.b]}
  absent: [a.parquet]
a snapshot with an open tag, and a selector that does not render:
  - files:
      models/a.sql: select 1 as id
      snapshots/s.sql: "{% snapshot s %}\nselect * from {{ ref('a') }}\nwhere {{ id\n{% endsnapshot %}"
      selectors.yml: "selectors: [{name: some, definition: \"{{ env_var('SOME') }}\"}]"
    run: docs generate
    exit: 1
    says: ["snapshots/s.sql, line 3", "selectors.yml, line 1"]
    statuses: {a: success, s: error}
    nodes: {snapshots/s: {fault.kind: template, parents: [model.shop.a]}}
  - files: {selectors.yml: "selectors: [{name: some, default: true, definition: \"{{ env_var('SOME') }}\"}]"}
    run: docs generate --build
    exit: 2
a ref into another project:
  - files:
      dependencies.yml: "projects: [{name: finance}]"
      models/orders.sql: select 1 as id
      models/a.sql: "select id, cents / 100 as amount\nfrom {{ ref('finance', 'orders', v=2) }}"
      models/b.sql: select amount from {{ ref('a') }} join {{ ref('orders') }} using (id)
      models/c.sql: select id from {{ ref('finance', 'orders') }}
    run: docs generate
    exit: 1
    statuses: {orders: success, a: error, b: skipped, c: error}
    says: ["models/a.sql, line 2", "of 4 models"]
    nodes:
      models/finance/orders.v2: {fault.kind: outside, status: not_run, relation: ""}
      models/a: {fault.kind: other_project, columns.1.inputs.0.node: model.finance.orders.v2}
      models/b: {parents: [model.shop.a, model.shop.orders]}
    site_has: [belongs to the project <b>finance</b>]
  - {run: lineage b.amount, says: [orders.v2.cents]}
  - files:
      models/whole.sql: select * from {{ ref('finance', 'ledger') }}
      models/z.sql: select amount from {{ ref('whole') }}
    run: lineage z.amount --offline
    says: [ledger.amount]
  - {run: parse, exit: 2, says: ["models/a.sql, line 2", Cross-project refs are not supported]}
what may have been meant to be hidden has no page:
  files:
    dbt_project.yml: |
      name: shop
      profile: shop
      models: {shop: {private: {+docs: {show: "{{ env_var('SHOW') | as_bool }}"}}}}
    macros/m.sql: "{% macro hide() %}{{ config(docs={'show': false}) }}{% endmacro %}"
    models/private/by_folder.sql: select 'SECRET' as a
    models/after_the_error.sql: "{{ env_var('X') }} {{ config(docs={'show': false}) }} select 'SECRET'"
    models/bad_syntax.sql: "{{ config(docs={'show': false) }} select 'SECRET'"
    models/by_macro.sql: "{% if %} {{ hide() }} select 'SECRET'"
    models/by_branch.sql: "{% if env_var('X') %}{{ config(docs={'show': false}) }}{% endif %} select 'SECRET'"
    models/computed.sql: "{{ config(**fromjson(env_var('X'))) }} select 'SECRET'"
    models/by_var.sql: "{{ config(docs={'show': var('unset')}) }} select 'SECRET'"
    models/invalid.sql: "{{ config(docs=false) }} select 'SECRET'"
    models/by_yaml.sql: select 'SECRET'
    models/whole_config.sql: select 'SECRET'
    models/s.yml: |
      models:
        - {name: by_yaml, config: {docs: {show: "{{ var('unset') }}"}}}
        - {name: whole_config, config: "{{ var('unset') }}"}
    models/shown.sql: "{{ config(materialized='table', docs={'node_color': env_var('X')}) }} select 'PUBLIC'"
  run: docs generate --no-build
  says: [by_folder has no page]
  site_has: [PUBLIC]
  site_lacks: [SECRET]
an error's own text is not published:
  files:
    models/a.sql: "{{ exceptions.raise_compiler_error('token ' ~ env_var('TOKEN')) }}"
    models/b.sql: "{{ env_var(env_var('TOKEN')) }}"
  run: docs generate
  env: {TOKEN: hunter2hunter2}
  exit: 1
  says: [hunter2hunter2]
  site_lacks: [hunter2]
a column that a variable named stays private once the variable is gone:
  - files: {models/a.sql: "select 1 as id, 2 as {{ env_var('CLIENT') }}"}
    run: docs generate --build
    env: {CLIENT: acme_corp}
  - {run: docs generate --no-build, nodes: {models/a: {columns.0.name: id}}, site_lacks: [acme]}
values that may be personal are not shown:
  files:
    seeds/people.csv: "email\nkim@example.com\n"
    seeds/places.csv: "city\nBusan\n"
    models/a.sql: "select email from {{ ref('people') }} {{ env_var('X') }}"
    models/b.sql: "select city from {{ ref('places') }} {{ env_var('X') }}"
    models/s.yml: "models: [{name: a, columns: [{name: email, meta: {pii: \"{{ env_var('PII') }}\"}}]}]"
  run: docs generate --column-stats
  exit: 1
  nodes: {models/a: {columns.0.pii: true}}
  site_has: [Busan]
  site_lacks: [kim@example.com]
a namesake that may be disabled gives way, and a guessed parent makes no cycle:
  files:
    models/one/a.sql: "{{ config(enabled=env_var('OLD') == '1') }} select 1 as old"
    models/two/a.sql: select 1 as new
    models/b.sql: "{% if env_var('X') %} select * from {{ ref('c') }} {% endif %}"
    models/c.sql: select * from {{ ref('b') }}
  run: docs generate --no-build
  nodes: {models/a: {columns.0.name: new}, models/c: {parents: [model.shop.b]}}
nothing is built in place without its start hook:
  files:
    dbt_project.yml: "{name: shop, profile: shop, on-run-start: \"set schema = '{{ env_var('X') }}'\"}"
    models/a.sql: select 1 as id
  run: docs generate --build
  exit: 1
  statuses: {shop-on-run-start-0: error, a: skipped}
what only compiling meets is listed too:
  - files: {models/a.sql: "select\n{{ var('unset') }}", models/b.sql: "select {{ nope() }}"}
    run: docs generate --no-build
    says: ["models/a.sql, line 2", "models/b.sql, line 1"]
    site_has: [A variable that it needs is not set]
  - {run: docs generate --no-build --strict, exit: 1}
mistakes that make the whole project ambiguous stay errors:
  - {files: {models/a.sql: "select * from {{ ref('nope') }}"}, run: docs generate, exit: 2, says: [nope]}
  - files: {models/a.sql: "select * from {{ ref('shopp', 'b') }}", models/b.sql: select 1}
    run: docs generate
    exit: 2
    says: ["Did you mean 'shop'?"]
  - {files: {models/a.sql: "{% if %}", models/x/a.sql: select 1}, run: docs generate, exit: 2, says: [also defined]}
  - files: {models/x/a.sql: null, models/s.yml: "models: [{name: \"{{ var('n') }}\", docs: {show: false}}]"}
    run: docs generate
    exit: 2
    says: ["models/s.yml, line 1"]
  - files: {models/s.yml: null, macros/m.sql: "{% macro generate_schema_name(a, b) %}"}
    run: docs generate
    exit: 2
    says: [macros/m.sql]
  - files: {macros/m.sql: null, dbt_project.yml: "{name: shop, profile: shop, model-paths: [\"{{ var('p') }}\"]}"}
    run: docs generate
    exit: 2
    says: [dbt_project.yml]
    absent: [target/site/index.html]
a variable that is not UTF-8 is named, with its file and line:
  - files: {models/a.sql: "select 1,\n'{{ env_var('BAD') }}'"}
    env: {BAD: "a\udcffb"}
    run: docs generate
    exit: 1
    says: ["models/a.sql, line 2", "'BAD' is not UTF-8"]
