ls --models lists only models:
  - files:
      models/m.sql: select 1 as id
      models/s.yml: "models: [{name: m, columns: [{name: id, data_tests: [unique]}]}]"
    run: ls --models m+
    prints: shop.m
  - {run: ls --models m --select m, exit: 2, says: [cannot go with]}
compile prints JSON, and has a result for each node or for an inline query:
  - files: {models/m.sql: "select {{ 1 + 1 }}", seeds/s.csv: "id\n1\n"}
    run: compile --select m s --output json --quiet
    prints: '{ "node": "m", "compiled": "select 2" }'
    statuses: {m: success, s: success}
  - run: compile --inline "select {{ 2 + 1 }}" --output json
    prints: '{ "compiled": "select 3" }'
    statuses: {inline_query: success}
  - {run: "compile --inline \"{{ ref('n') }}\"", exit: 2, says: ["'n'"]}
  - {run: show --inline "select nothing", exit: 2, says: [nothing]}
state:modified sees a deprecation date, an owner and a source's settings:
  - files:
      models/m.sql: select 1 as id
      models/s.yml: |
        models: [{name: m, deprecation_date: 2990-01-01}]
        exposures: [{name: e, type: ml, owner: {name: A}}]
        sources: [{name: raw, tables: [{name: a}, {name: b}, {name: c}]}]
    run: parse --target-path before
  - {run: ls -s state:modified --state before, prints: ""}
  - files:
      models/s.yml: |
        models: [{name: m, deprecation_date: 2991-01-01}]
        exposures: [{name: e, type: ml, owner: {name: B}}]
        sources: [{name: raw, tables: [{name: a, quoting: {identifier: false}}, {name: b, external: {location: x}}, {name: c}]}]
    run: ls -s state:modified --state before
    prints: shop.m exposure:shop.e source:shop.raw.a source:shop.raw.b
retry --state runs what another folder's results leave, with their variables:
  - files: {models/a.sql: select 1, models/b.sql: "select {{ var('n') }} as n from missing"}
    run: "run --vars 'n: 4' --target-path earlier"
    exit: 1
  - {run: run -s a}
  - files: {models/b.sql: "select {{ var('n') }} as n"}
    run: retry --state earlier
    statuses: {b: success}
    rows: {from b: ["4"]}
  - {run: retry --state nowhere, exit: 2, says: [run_results.json]}
retry runs a failed operation again, and then the build that it mended:
  - files:
      models/m.sql: from made
      macros/make.sql: "{% macro make(n) %}{% do run_query('create table made as select ' ~ n ~ ' from needed') %}{% endmacro %}"
    run: run
    exit: 1
  - {run: "run-operation make --args 'n: 7'", exit: 1, statuses: {make: error}}
  - {before: create table needed as select 1, run: retry, statuses: {make: success}}
  - {run: retry, statuses: {m: success}, rows: {from m: ["7"]}}
retry --warn-error runs what warned:
  - {files: {tests/t.sql: "{{ config(severity='warn') }} select 1"}, run: test}
  - {run: retry --warn-error, exit: 1, statuses: {t: fail}}
a seed loaded with --empty proves nothing:
  - files: {seeds/s.csv: "id\n1\n1\n", seeds/s.yml: "seeds: [{name: s, columns: [{name: id, data_tests: [unique]}]}]"}
    run: seed --empty
  - {run: test}
  - {run: docs generate --no-build, nodes: {seeds/s: {tests.0.outcome.reason: inherited}}}
artifacts hold custom variables, macros' configs and foreign keys' relations, and no secret variable:
  - files:
      macros/f.sql: "{% macro f() %}{% endmacro %}"
      models/parent.sql: select 1 as id
      models/child.sql: select 1 as id
      models/s.yml: |
        macros: [{name: f, meta: {team: a}}]
        models: [{name: child, columns: [{name: id, constraints: [{type: foreign_key, to: ref('parent'), to_columns: [id]}]}]}]
    run: "compile --vars 'DBT_ENV_SECRET_key: hunter2'"
    env: {DBT_ENV_CUSTOM_ENV_JOB: nightly}
    file_has: {target/manifest.json: '"JOB":"nightly"', target/run_results.json: '"DBT_ENV_SECRET_key":"*****"'}
  - {run: compile, file_has: {target/manifest.json: '"to":"\"db\".\"main\".\"parent\""'}}
  - {run: parse, file_has: {target/manifest.json: '"config":{"meta":{"team":"a"}'}}
freshness thresholds merge from all four places:
  before: create table t as select timestamp '2020-01-01' as loaded
  files:
    models/s.yml: |
      sources:
        - name: main
          loaded_at_field: loaded
          freshness: {error_after: {count: 1, period: day}}
          config: {freshness: {warn_after: {count: 1, period: hour}}}
          tables:
            - {name: inherits, identifier: t}
            - {name: empty, identifier: t, freshness: {error_after: {}}}
            - {name: unset, identifier: t, freshness: {error_after: null}}
  run: source snapshot-freshness
  exit: 1
  says: [2 stale, 1 ageing]
  file_has: {target/sources.json: '"rows_affected":1},"max_loaded_at":"2020-01-01T00:00:00+00:00"'}
mistakes that dbt refuses:
  - files: {models/m.sql: "{{ config(materialized='ephemeral', access='public') }} select 1 as a, 2 as b"}
    run: parse
    exit: 2
    says: [cannot be public]
  - files:
      models/m.sql: "{{ config(materialized='table', contract={'enforced': true}) }} select 1 as a, 2 as b"
      models/s.yml: "models: [{name: m, constraints: [{type: primary_key, columns: [a]}], columns: [{name: b, constraints: [{type: primary_key}]}]}]"
    run: parse
    exit: 2
    says: [several primary keys]
  - files: {models/s.yml: "models: [{name: m, constraints: [{type: foreign_key, columns: [a], to: parent}]}]"}
    run: parse
    exit: 2
    says: ["must be a call of `ref`"]
  - files: {models/s.yml: "models: [{name: m}]"}
    run: parse
    exit: 2
    says: [columns to be listed]
  - files:
      models/m.sql: select 1 as a, 2 as b
      models/s.yml: "models: [{name: m, config: {freshness: {build_after: {count: 1}}}}]"
    run: parse
    exit: 2
    says: [needs both]
  - files: {models/s.yml: "sources: [{name: a, overrides: p}, {name: a, overrides: p}]"}
    run: parse
    exit: 2
    says: [also overridden]
  - files: {models/s.yml: "sources: [{name: a, tables: [{name: t, loaded_at_field: ''}]}]"}
    run: parse
    exit: 2
    says: [is empty]
  - files:
      models/s.yml: null
      macros/names.sql: "{% macro generate_schema_name(name, node) %}{{ var('area') }}{% endmacro %}"
    run: parse
    exit: 2
    says: [area]
a materialization runs only the languages that it lists:
  files:
    macros/own.sql: "{% materialization own, default, supported_languages=['python'] %}{{ return({'relations': []}) }}{% endmaterialization %}"
    models/m.sql: "{{ config(materialized='own') }} select 1"
  run: run
  exit: 1
  says: [not for sql models]
a test's verdict may be text, but must be true or false:
  - files:
      macros/verdict.sql: "{% macro get_test_sql(main_sql, fail_calc, warn_if, error_if, limit) %}select 0, 'false', '{{ var('v') }}'{% endmacro %}"
      tests/t.sql: select 1 where false
    run: "test --vars 'v: N'"
    statuses: {t: pass}
  - {run: "test --vars 'v: maybe'", exit: 1, statuses: {t: error}}
the project's get_columns_in_relation answers for the adapter:
  files:
    macros/columns.sql: "{% macro get_columns_in_relation(relation) %}{{ return(7) }}{% endmacro %}"
    models/m.sql: "select {{ adapter.get_columns_in_relation(this) }}"
  run: run
  rows: {from m: ["7"]}
column_types for a column that is not there:
  files: {seeds/s.csv: "code\n1\n", seeds/s.yml: "seeds: [{name: s, config: {column_types: {cdoe: text}}}]"}
  run: seed
  says: ["Did you mean 'code'?"]
a unit test says which run of an incremental model it tests, and may fix a value of the context:
  - files:
      models/m.sql: "{{ config(materialized='incremental') }} select '{{ invocation_id }}' as id, {{ is_incremental() }} as adds"
      models/s.yml: "unit_tests: [{name: u, model: m, given: [], expect: {rows: [{id: fixed, adds: false}]}}]"
    run: parse
    exit: 2
    says: [which branch]
  - files: {models/s.yml: "unit_tests: [{name: u, model: m, given: [], overrides: {macros: {is_incremental: true}}, expect: {rows: []}}]"}
    run: parse
    exit: 2
    says: ["`input: this`"]
  - files:
      models/s.yml: |
        unit_tests:
          - name: u
            model: m
            given: []
            overrides: {macros: {is_incremental: false, invocation_id: fixed}}
            expect: {rows: [{id: fixed, adds: false}]}
    run: test
    says: [1 passed]
a unit test names versions that exist, and one fixture:
  - files: {models/m.sql: select 1 as id, models/s.yml: "unit_tests: [{name: u, model: m, versions: {include: [2]}, expect: {rows: []}}]"}
    run: parse
    exit: 2
    says: [has no versions]
  - files: {models/v.yml: "models: [{name: m, versions: [{v: 1}]}]"}
    run: parse
    exit: 2
    says: [leaves no version]
  - files:
      models/s.yml: "unit_tests: [{name: u, model: m, expect: {format: csv, fixture: f}}]"
      tests/fixtures/a/f.csv: "id\n1\n"
      tests/fixtures/b/f.csv: "id\n2\n"
    run: parse
    exit: 2
    says: [is both]
more mistakes that dbt refuses:
  - {files: {models/m.sql: "{{ config(docs={'node_color': 'redish'}) }} select 1"}, run: parse, exit: 2, says: [node_color]}
  - {files: {models/m.sql: "{{ config(docs={'node_color': 'Red'}) }} select 1"}, run: parse}
  - {run: compile --inline x --select m, exit: 2, says: [cannot go with]}
  - {files: {tests/t.sql: "{{ config(materialized='table') }} select 1"}, run: parse, exit: 2, says: [A test cannot]}
  - files: {tests/t.sql: null, seeds/m.csv: "id\n1\n", models/s.yml: "models: [{name: m, versions: [{v: 1}]}]"}
    run: parse
    exit: 2
    says: [also defined]
  - {files: {dbt_project.yml: "name: shop\nprofile: shop\nversion: next\n"}, run: parse, exit: 2, says: ["`version`"]}
state:modified sees a source's database, and refuses a test whose macro is gone:
  - files:
      tests/generic/own.sql: "{% test own(model) %} from {{ model }} {% endtest %}"
      models/s.yml: "sources: [{name: raw, database: a, tables: [{name: t, data_tests: [own]}]}]"
    run: parse --target-path before
  - files: {models/s.yml: "sources: [{name: raw, database: b, tables: [{name: t, data_tests: [own]}]}]"}
    run: ls -s state:modified --state before --resource-type source
    prints: source:shop.raw.t
  - {files: {tests/generic/own.sql: null}, run: ls -s state:modified --state before, exit: 2, says: [no longer defined]}
the manifest has macros' parameters, a key from a disabled test, and exposures' shared meta:
  - files:
      dbt_project.yml: "name: shop\nprofile: shop\nexposures: {meta: {team: a}}\n"
      macros/f.sql: "{% macro f(x, y=['a,b', g(h, i)], z=1) %}{% endmacro %}"
      models/m.sql: select 1 as id
      models/s.yml: |
        data_tests: &off
          - unique: {config: {enabled: false}}
        models: [{name: m, columns: [{name: id, data_tests: *off}]}]
        exposures: [{name: e, type: ml, owner: {name: A}}]
    run: ls -s m e --output json --output-keys primary_key meta
    says: ['"primary_key": ["id"]', '"team": "a"']
  - run: parse
    file_has:
      target/manifest.json: '[{"name":"x","type":null,"description":""},{"name":"y","type":null,"description":""},{"name":"z",'
a contract's numeric without a scale gets a warning:
  files:
    models/m.sql: "{{ config(materialized='table', contract={'enforced': true}) }} select 1.5::numeric as n"
    models/s.yml: "models: [{name: m, columns: [{name: n, data_type: numeric}]}]"
  run: run
  says: [may be rounded]
ls writes the manifest, unless that is its state:
  - {files: {models/m.sql: select 1}, run: ls, file_has: {target/manifest.json: select 1}}
  - {files: {models/m.sql: select 2}, run: ls -s state:modified --state target, prints: shop.m, file_has: {target/manifest.json: select 1}}
compile --no-introspect sends no template's query:
  - {files: {models/a.sql: select 1, models/b.sql: "{% do run_query('create table t (a int)') %} select 1"}, run: compile --no-introspect -s a}
  - {run: compile --no-introspect, exit: 2, says: [forbids], rows: {select count(*) from duckdb_tables(): ["0"]}}
a unit test's input needs rows, unless it is a seed:
  files:
    models/a.sql: select 1 as id
    models/m.sql: "from {{ ref('a') }}"
    models/s.yml: "unit_tests: [{name: u, model: m, given: [{input: ref('a')}], expect: {rows: []}}]"
  run: parse
  exit: 2
  says: [is not a seed]
YAML cannot enable one of several disabled namesakes:
  files:
    models/a/m.sql: "{{ config(enabled=false) }} select 1"
    models/b/m.sql: "{{ config(enabled=false) }} select 2"
    models/s.yml: "models: [{name: m, config: {enabled: true}}]"
  run: parse
  exit: 2
  says: [2 disabled files]
a unit test's versions are included or excluded, not both:
  files:
    models/m_v1.sql: select 1 as id
    models/m_v2.sql: select 1 as id
    models/s.yml: |
      models: [{name: m, versions: [{v: 1}, {v: 2}]}]
      unit_tests: [{name: u, model: m, versions: {include: [1], exclude: [2]}, given: [], expect: {rows: []}}]
  run: parse
  exit: 2
  says: [not both]
unit tests compile to dbt's paths, and namesakes to a file each:
  files:
    models/x/a.sql: select 'of a' as id
    models/x/b.sql: select 'of b' as id
    models/x/s.yml: |
      unit_tests:
        - {name: own, model: a, given: [], expect: {rows: [{id: of a}]}}
        - {name: same, model: a, given: [], expect: {rows: [{id: of a}]}}
        - {name: same, model: b, given: [], expect: {rows: [{id: of b}]}}
  run: build
  file_has:
    target/compiled/shop/models/x/s.yml/models/x/own.sql: of a
    target/compiled/shop/models/x/s.yml/models/x/a.same.sql: of a
    target/compiled/shop/models/x/s.yml/models/x/b.same.sql: of b
text is no boolean:
  - {files: {models/m.sql: "{{ config(enabled='false') }} select 1"}, run: parse, exit: 2, says: [Text does not count]}
  - files: {models/m.sql: select 1, models/s.yml: "models: [{name: m, config: {full_refresh: \"{{ env_var('F') }}\"}}]"}
    env: {F: "false"}
    run: parse
    exit: 2
    says: [as_bool]
  - files: {models/s.yml: "models: [{name: m, config: {full_refresh: \"{{ env_var('F') | as_bool }}\"}}]"}
    env: {F: "false"}
    run: parse
a statement's result is loaded once for each time that it runs:
  files:
    macros/s.sql: "{% macro s(name) %}{% call statement(name, true) %} select 1 {% endcall %}{% endmacro %}"
    models/twice.sql: "{{ s('a') }}{% do load_result('a') %}{% do load_result('a') %} select 1"
    models/again.sql: "{{ s('a') }}{% do load_result('a') %}{{ s('a') }}{% do load_result('a') %} select 1"
    models/main.sql: "{{ s('main') }}{% do load_result('main') %}{% do load_result('main') %} select 1"
  run: run
  exit: 1
  statuses: {twice: error, again: success, main: success}
what an interrupted dbt left is dropped, unless it holds the only rows:
  files: {models/a.sql: select 1 as id, models/b.sql: select 1 as id}
  before: |
    create view a as select 0 as id; create view a__dbt_tmp as select 1; create table a__dbt_backup as select 1;
    create table b__dbt_backup as select 1
  run: run
  rows: {select table_name from information_schema.tables order by 1: [a, b, b__dbt_backup]}
compile can leave out ephemeral parents:
  files: {models/e.sql: "{{ config(materialized='ephemeral') }} select 42", models/m.sql: "from {{ ref('e') }}"}
  run: compile -s m --no-inject-ephemeral-ctes
  prints: from __dbt__cte__e
a contract that cannot be enforced is refused while parsing:
  - files: {models/m.sql: select 1 as id, models/s.yml: "models: [{name: m, config: {contract: {enforced: true}}}]"}
    run: parse
    exit: 2
    says: [columns to be listed]
  - files:
      models/m.sql: null
      models/m.py: "def model(dbt, session):\n    return session.sql('select 1 as id')\n"
      models/s.yml: "models: [{name: m, config: {contract: {enforced: true}}, columns: [{name: id, data_type: text}]}]"
    run: parse
    exit: 2
    says: [Only a SQL model]
a seed and a model may share a name, and ref finds the seed:
  - files:
      seeds/m.csv: "id\n1\n"
      models/m.sql: "{{ config(alias='other') }} select 2 as id"
      models/child.sql: "from {{ ref('m') }}"
    run: build
    says: [finds the seed in seeds/m.csv]
    rows: {from child: ["1"], from other: ["2"]}
  - {run: docs generate, column_names: {models/m: [id], seeds/m: [id]}}
  - files: {dbt_project.yml: "name: shop\nprofile: shop\nflags: {require_unique_project_resource_names: true}\n"}
    run: parse
    exit: 2
    says: [also defined]
state:modified reads configs as older releases of dbt wrote them:
  - files:
      models/m.sql: select 1 as id
      models/s.yml: "models: [{name: m, data_tests: [{unique: {name: t, column_name: id, config: {severity: warn}}}]}]"
      old/manifest.json: |
        {"metadata": {"dbt_schema_version": "https://schemas.getdbt.com/dbt/manifest/v12.json", "generated_at": "2025-01-01T00:00:00Z"},
         "nodes": {"test.shop.t.7b308845df": {
          "unique_id": "test.shop.t.7b308845df", "resource_type": "test", "name": "t", "package_name": "shop", "path": "t.sql",
          "original_file_path": "models/s.yml", "fqn": ["shop", "t"], "test_metadata": {"name": "unique", "kwargs": {}},
          "config": {"severity": "warn"}, "unrendered_config": {"severity": "Keyword(key='severity', value=Const(value='warn'))"}}}}
    run: ls -s state:modified.configs --state old --indirect-selection empty
    prints: shop.m
  - files: {models/s.yml: "models: [{name: m, data_tests: [{unique: {name: t, column_name: id, config: {severity: error}}}]}]"}
    run: ls -s state:modified.configs --state old --indirect-selection empty
    prints: shop.m shop.t
state:modified sees a saved query's exports, and a measure's metric follows its semantic model:
  - files:
      models/m.sql: select 1 as id
      models/s.yml: |
        semantic_models:
          - {name: s, model: ref('m'), measures: [{name: n, agg: sum, expr: id, create_metric: true}]}
          - {name: unused, model: ref('m'), config: {enabled: false}, measures: [{name: k, agg: sum, create_metric: true}]}
      models/q.yml: "saved_queries: [{name: q, query_params: {metrics: [n]}, exports: [{name: e, config: {export_as: view}}]}]"
    run: parse --target-path before
  - files:
      models/q.yml: "saved_queries: [{name: q, query_params: {metrics: [n]}, exports: [{name: e, config: {export_as: table}}]}]"
    run: ls -s state:modified --state before
    prints: saved_query:shop.q
text is no boolean within a config either, so it cannot reveal a hidden model:
  - {files: {models/m.sql: "{{ config(contract={'enforced': 'false'}) }} select 1"}, run: parse, exit: 2, says: [enforced]}
  - files:
      models/m.sql: select 1 as id
      models/s.yml: "models: [{name: m, description: zebra, config: {docs: {show: \"{{ env_var('SHOW') }}\"}}}]"
    env: {SHOW: "false"}
    run: docs generate --offline
    says: [as_bool]
    site_lacks: [zebra]
dbt's global flags go with every command:
  - {files: {models/m.sql: select 1}, run: -q --defer --state old deps, never_says: [packages]}
  - {run: -q -x --no-favor-state clean, never_says: [delete]}
  - {run: parse --state old --indirect-selection empty}
  - {run: "ls -x -s group:*", says: [matches nothing]}
  - {run: --target-path build --log-path test run, file_has: {build/run_results.json: model.shop.m}}
  - {run: retry --defer --defer-state old, says: [nothing to retry]}
an operation can defer:
  - files:
      models/m.sql: "{{ config(schema=var('s', none)) }} select 1"
      macros/w.sql: "{% macro w() %}{{ print(ref('m').schema) }}{% endmacro %}"
    run: "parse --target-path prod --vars 's: prod'"
  - {run: run-operation w --defer --state prod, prints: main_prod}
the result of a unit test has dbt's materialization:
  files:
    dbt_project.yml: |
      name: shop
      profile: shop
      on-run-end: ["{% for each in results %}{{ print('ran as ' ~ each.node.config.materialized) }}{% endfor %}"]
    models/m.sql: select 1 as x
    models/m.yml: "unit_tests: [{name: u, model: m, given: [], expect: {rows: [{x: 1}]}}]"
  run: test
  says: [ran as unit]
