# A pass counts only while its evidence holds, and a failure stands until a full result replaces it.

tests that passed on no rows do not clear a failure:
  - before: create table raw as select unnest([1, 1]) id
    files:
      models/s.yml: "sources: [{name: r, schema: main, tables: [{name: raw, columns: [{name: id, data_tests: [unique]}]}]}]"
    run: build
    exit: 1
  - run: build --empty
  - {run: docs generate --no-build, nodes: {sources/r.raw: {status: fail}}}

a table built from an emptied one proves nothing, even after its parent is built in full:
  - files:
      models/a.sql: "{{ config(materialized='table') }} select unnest([1, 1]) id"
      models/b.sql: "{{ config(materialized='table') }} select * from {{ ref('a') }}"
      models/c.sql: "{{ config(materialized='table') }} select * from {{ ref('b') }}"
      models/m.yml: "models: [{name: c, columns: [{name: id, data_tests: [unique]}]}]"
    run: build
    exit: 1
  - run: run --select b --empty
  - run: build --select c
  - run: run --select b
  - run: test
  - run: docs generate --no-build
    nodes: {models/c: {status: fail, build.reason: inherited}, models/b: {build.status: pass}}

an edit or a rebuild does not clear a failure, and a pass does:
  - files:
      models/m.sql: "{{ config(materialized='table') }} select unnest([1, 1]) id"
      models/m.yml: "models: [{name: m, columns: [{name: id, data_tests: [unique]}]}]"
    run: build
    exit: 1
  - files: {models/m.sql: "{{ config(materialized='table') }} select 1 as id"}
    run: docs generate --no-build --strict
    exit: 1
    nodes: {models/m: {status: fail, tests.0.outcome.reason: edited}}
  - run: run
  - {run: docs generate --no-build --strict, exit: 1, nodes: {models/m: {status: fail}}}
  - run: test
  - {run: docs generate --no-build --strict, nodes: {models/m: {status: pass}}}

a test that is skipped keeps its failure:
  - files:
      models/m.sql: "{{ config(materialized='table') }} select unnest([1, 1]) id"
      models/m.yml: "models: [{name: m, columns: [{name: id, data_tests: [unique]}]}]"
    run: build
    exit: 1
  - {files: {models/m.sql: select nope}, run: build, exit: 1}
  - {run: docs generate --no-build, nodes: {models/m: {build.status: error, tests.0.outcome.status: fail}}}

a pass of a narrower test does not clear the wider one's failure:
  - before: create table raw as select unnest([1, 2, 2]) id
    files:
      tests/t.sql: "select id from {{ source('r', 'raw') }} where id <= {{ env_var('MOST', 9) }} group by 1 having count(*) > 1"
      models/s.yml: "sources: [{name: r, schema: main, tables: [{name: raw}]}]"
    run: test
    exit: 1
  - {run: test, env: {MOST: "1"}}
  - {run: docs generate --no-build, nodes: {sources/r.raw: {status: fail}}}
  - {run: docs generate --no-build, env: {MOST: "1"}, nodes: {sources/r.raw: {status: pass}}}

meta, the environment and variables are part of what ran, also where the SQL differs on every run:
  - files:
      models/plain.sql: "select {{ config.meta_get('rate') or 0 }} as rate"
      models/clocked.sql: "select '{{ run_started_at }}' as made, {{ config.meta_get('rate') or 0 }} as rate"
      models/hooked.sql: "{{ config(materialized='table', post_hook=\"update {{ this }} set a = {{ env_var('A') }}\") }} select 1 as a"
      models/parent.sql: "{{ config(materialized='ephemeral') }} select {{ env_var('A') }} as a"
      models/child.sql: "from {{ ref('parent') }}"
      models/steady.sql: "{{ config(materialized='incremental') }} select 1 as a {% if is_incremental() %} where false {% endif %}"
      models/m.yml: &rate_7 "models: [{name: plain, config: {meta: {rate: 7}}}, {name: clocked, config: {meta: {rate: 7}}}]"
    run: build
    env: {A: "1"}
  - run: docs generate --no-build
    env: {A: "1"}
    nodes: &all_built
      models/plain: {build.status: pass}
      models/clocked: {build.status: pass}
      models/hooked: {build.status: pass}
      models/child: {build.status: pass}
      models/steady: {build.status: pass}
  - files:
      models/m.yml: >
        models: [{name: plain, config: {meta: {rate: 8}}}, {name: clocked, config: {meta: {rate: 8}}},
        {name: steady, description: New, config: {meta: {owner: Finance}}}]
    run: docs generate --no-build
    env: {A: "2"}
    nodes:
      models/plain: {build.reason: other_sql}
      models/clocked: {build.reason: other_sql}
      models/hooked: {build.reason: other_sql}
      models/child: {build.reason: other_sql}
      models/steady: {build.status: pass}
  - {files: {models/m.yml: *rate_7}, run: docs generate --no-build, env: {A: "1"}, nodes: *all_built}

storing failures is the same test:
  - files:
      models/m.sql: select 1 as id
      models/m.yml: "models: [{name: m, columns: [{name: id, data_tests: [not_null]}]}]"
    run: build --store-failures
  - {run: docs generate --no-build, nodes: {models/m: {status: pass}}}

each database of the same name has its own results:
  - files:
      profiles.yml: "shop: {target: dev, outputs: {dev: {type: duckdb, path: \"{{ env_var('D') }}/db.duckdb\"}}}"
      a/keep: ""
      b/keep: ""
      models/m.sql: "{{ config(materialized='table') }} select {{ \"1\" if env_var('D') == 'b' else 'null' }}::int as id"
      models/m.yml: "models: [{name: m, columns: [{name: id, data_tests: [not_null]}]}]"
    run: build
    env: {D: a}
    exit: 1
  - {run: retry, env: {D: b}, exit: 2, says: [No run is recorded]}
  - {run: build, env: {D: b}}
  - {run: docs generate --no-build, env: {D: b}, nodes: {models/m: {status: pass}}}
  - {run: docs generate --no-build, env: {D: a}, nodes: {models/m: {status: fail}}}

a pass on deferred relations is of another environment:
  - files:
      profiles.yml: >
        shop: {target: dev, outputs: {dev: {type: duckdb, path: db.duckdb, schema: dev},
        prod: {type: duckdb, path: db.duckdb, schema: prod}}}
      models/a.sql: "{{ config(materialized='table') }} select 1 as id"
      models/b.sql: "{{ config(materialized='table') }} from {{ ref('a') }}"
      models/m.yml: "models: [{name: a, columns: [{name: id, data_tests: [not_null]}]}]"
    run: build --target prod --target-path prod
  - run: build --exclude a --defer --state prod
  - run: test --defer --state prod
  - run: docs generate --no-build
    nodes: {models/a: {tests.0.outcome.status: outdated}, models/b: {build.reason: other_sql}}

what was built or tested before its input was rebuilt says so:
  - files:
      models/a.sql: "{{ config(materialized='table') }} select 1 as id"
      models/v.sql: "from {{ ref('a') }}"
      models/t.sql: "{{ config(materialized='table') }} from {{ ref('v') }}"
      models/u.sql: "{{ config(materialized='table') }} from {{ ref('t') }}"
      models/m.yml: >
        models: [{name: v, columns: [{name: id, data_tests: [unique]}]}, {name: t, columns: [{name: id, data_tests: [unique]}]}]
    run: build
  - run: build --select a
  - run: docs generate --no-build
    site_lacks: [Every check passed]
    nodes:
      models/v: {build.reason: behind, tests.0.outcome.reason: rebuilt, tests.0.outcome.about: model.shop.a}
      models/t: {status: outdated, build.note: It was built before a was last rebuilt., tests.0.outcome.status: pass}
      models/u: {build.status: pass}

a seed that is loaded again outdates the tests of the source that it fills:
  - files:
      seeds/raw.csv: "id\n1\n"
      models/s.yml: "sources: [{name: r, schema: main, tables: [{name: raw, columns: [{name: id, data_tests: [unique]}]}]}]"
    run: build
  - {run: docs generate --no-build, nodes: {sources/r.raw: {status: pass}}}
  - run: seed
  - {run: docs generate --no-build, nodes: {sources/r.raw: {tests.0.outcome.reason: rebuilt}}}

rows that were changed by something else:
  - files:
      models/m.sql: "{{ config(materialized='table') }} select 1 as id"
      models/v.sql: "from {{ ref('m') }}"
      models/m.yml: "models: [{name: v, columns: [{name: id, data_tests: [unique]}]}]"
    run: build
  - before: insert into m values (1)
    run: docs generate --no-build
    nodes: {models/m: {build.reason: rows_changed}, models/v: {tests.0.outcome.reason: rows_changed}}

a source that is gone takes its passes, and those of the views on it:
  - before: create table raw as select now() as loaded
    files:
      models/v.sql: "from {{ source('r', 'raw') }}"
      models/s.yml: >
        {sources: [{name: r, schema: main, tables: [{name: raw, config: {loaded_at_field: loaded,
        freshness: {error_after: {count: 1, period: day}}}}]}],
        models: [{name: v, columns: [{name: loaded, data_tests: [not_null]}]}]}
    run: docs generate --build
    nodes: {sources/r.raw: {status: pass}, models/v: {status: pass}}
  - before: drop table raw
    run: docs generate --no-build
    nodes: {sources/r.raw: {freshness.outcome.reason: missing}, models/v: {tests.0.outcome.reason: missing}}

a failed batch stands until that batch is built:
  - before: create table raw as select '2024-01-01'::date + id::int as day, if(id = 1, 'x', '1') as n from range(4) as t(id)
    files:
      models/s.yml: "sources: [{name: r, schema: main, tables: [{name: raw, config: {event_time: day}}]}]"
      models/m.sql: >
        {{ config(materialized='incremental', incremental_strategy='microbatch', event_time='day', begin='2024-01-01',
        batch_size='day') }} select day, n::int as n from {{ source('r', 'raw') }}
    run: run --event-time-start 2024-01-01 --event-time-end 2024-01-04
    exit: 1
  - run: run --event-time-start 2024-01-04 --event-time-end 2024-01-05
  - run: run
  - {run: docs generate --no-build, nodes: {models/m: {status: error}}}
  - {before: "update raw set n = '1'", run: run --event-time-start 2024-01-02 --event-time-end 2024-01-03}
  - {run: docs generate --no-build, nodes: {models/m: {build.reason: window}}}
  - run: run
  - {run: docs generate --no-build, nodes: {models/m: {build.status: pass}}}

a hook's failure stands until the hook runs:
  - files:
      dbt_project.yml: "name: shop\nprofile: shop\non-run-end: ['insert into audit values (1)']"
      models/m.sql: select 1 as id
      models/m.yml: "models: [{name: m, columns: [{name: id, data_tests: [not_null]}]}]"
    run: build
    exit: 1
  - before: create table audit (n int)
    run: docs generate --no-build --test --strict
    exit: 1
    changes_nothing: true
    site_has: [on-run-end]
    site_lacks: [Every check passed]
  - run: build
  - {run: docs generate --no-build --strict, site_has: [Every check passed]}

tests run read-only on request:
  - files:
      models/m.sql: "{{ config(materialized='table') }} select unnest([1, 1]) id"
      models/m.yml: "models: [{name: m, columns: [{name: id, data_tests: [{unique: {config: {store_failures: true}}}]}]}]"
    run: run
  - {run: docs generate --no-build --test, changes_nothing: true, nodes: {models/m: {status: fail}}}

a failure on a sample is not cleared by a pass on no rows, and an older pass does not return:
  - before: create table raw as select 1 as id
    files:
      models/s.yml: "sources: [{name: r, schema: main, tables: [{name: raw, columns: [{name: id, data_tests: [not_null]}]}]}]"
    run: build
  - {before: update raw set id = null, run: build --sample '3 days', exit: 1}
  - run: build --empty
  - {run: docs generate --no-build, nodes: {sources/r.raw: {status: fail}}}
  - {before: update raw set id = 1, run: build --sample '3 days'}
  - {run: docs generate --no-build, nodes: {sources/r.raw: {status: outdated, tests.0.outcome.reason: sample}}}

a failure returns with the threshold under which it failed:
  - files:
      models/m.sql: select null::int as id
      models/m.yml: &strict "models: [{name: m, columns: [{name: id, data_tests: [not_null]}]}]"
    run: build
    exit: 1
  - files:
      models/m.yml: >
        models: [{name: m, columns: [{name: id, data_tests: [{not_null: {config: {error_if: '> 5', warn_if: '> 5'}}}]}]}]
    run: test
  - run: docs generate --no-build
  - {files: {models/m.yml: *strict}, run: docs generate --no-build, nodes: {models/m: {status: fail}}, site_lacks: [Recovered]}

order counts within a run:
  - before: create table b as select 1 as id
    files:
      profiles.yml: "shop: {target: dev, outputs: {dev: {type: duckdb, path: db.duckdb, threads: 1}}}"
      models/s.yml: "sources: [{name: r, schema: main, tables: [{name: b}]}]"
      models/a_reader.sql: "{{ config(materialized='table') }} from {{ source('r', 'b') }}"
      models/b.sql: "{{ config(materialized='table') }} select 2 as id"
    run: docs generate --build
    nodes: {models/a_reader: {build.reason: behind}}

a view that never read an absent source is built, and one that was tested since its parent's build too:
  - files:
      models/s.yml: >
        {sources: [{name: r, schema: main, tables: [{name: absent}]}], models: [{name: v, columns: [{name: id, data_tests: [unique]}]}]}
      models/filler.sql: "{% set unused = source('r', 'absent') %} select null::int as id limit 0"
      seeds/codes.csv: "id\n1\n"
      models/v.sql: "from {{ ref('codes') }}"
    run: build
  - run: seed
  - run: test
  - {run: docs generate --no-build, nodes: {models/filler: {build.status: pass}, models/v: {status: pass}}}

an older pass does not return when a trial that failed is dropped:
  - before: create table raw as select 1 as id
    files:
      models/s.yml: "sources: [{name: r, schema: main, tables: [{name: raw, columns: [{name: id, data_tests: [not_null]}]}]}]"
      models/other.sql: select 1 as id
    run: build
  - {before: update raw set id = null, run: docs generate, nodes: {sources/r.raw: {status: fail}}}
  - &in_doubt
    before: create or replace table unrelated (id int)
    run: docs generate --no-build
    nodes: {sources/r.raw: {status: outdated, tests.0.outcome.reason: failed_in_trial}}
  - run: docs generate --select other
  - *in_doubt
  - {before: update raw set id = 1, run: test}
  - {run: docs generate --no-build, nodes: {sources/r.raw: {status: pass}}}

a pass does not outlive a column:
  - files: &tested_table
      models/m.sql: "{{ config(materialized='table') }} select 1 as id, 2 as amount"
      models/m.yml: "models: [{name: m, columns: [{name: amount, data_tests: [not_null]}]}]"
    run: docs generate --build
  - before: alter table m drop column amount
    run: docs generate --no-build
    nodes: &narrowed {models/m: {build.reason: columns_changed, tests.0.outcome.reason: columns_changed}}
  - {run: docs generate --no-build, nodes: *narrowed}
  - run: build
  - {run: docs generate --no-build, nodes: {models/m: {status: pass}}}

a table that something else now fills is judged by its tests:
  - {files: *tested_table, run: docs generate --build}
  - {before: "insert into m values (2, 3)", run: docs generate --no-build, nodes: {models/m: {status: outdated}}}
  - run: test
  - {run: docs generate --no-build, nodes: {models/m: {status: pass, build.status: not_run}}}

a table that another branch's model replaced has no pass:
  - {files: *tested_table, run: build}
  - files: {models/m.sql: null, models/m.yml: null, models/n.sql: "{{ config(materialized='table', alias='m') }} select 1 id, null amount"}
    run: run
  - files: {<<: *tested_table, models/n.sql: null}
    run: docs generate --no-build
    nodes: {models/m: {build.reason: replaced, tests.0.outcome.reason: rebuilt}}

a failing test that is removed is not passed over in silence:
  - files:
      models/m.sql: select null::int as id
      models/m.yml: "models: [{name: m, columns: [{name: id, data_tests: [not_null]}]}]"
    run: docs generate
  - {files: {models/m.yml: null}, run: docs generate, site_has: [1 problem ended only because]}
  - {run: docs generate, site_lacks: [ended only because]}

a unit test that never ran does not hold back a verdict on data:
  - files:
      <<: *tested_table
      models/e.yml: >
        {exposures: [{name: board, type: dashboard, owner: {name: sales}, depends_on: ["ref('m')"]}],
        unit_tests: [{name: u, model: m, given: [], expect: {rows: [{id: 1}]}}]}
    run: run
  - {run: docs generate --no-build --test, nodes: {exposures/board: {verdict.status: pass}}}
  - {before: update m set amount = null, run: docs generate --no-build --test, file_has: {target/site/owners/sales.xml: Test fails}}

an address with no scheme is not a first run:
  files: {models/m.sql: select 1 as id}
  run: docs generate --history docs.example.com/catalog
  exit: 2
  says: ["https://docs.example.com/catalog"]

a built view's parent has left the project:
  - files: {models/old.sql: select 1 as id, models/v.sql: "from {{ ref('old') }}"}
    run: build
  - files: {models/old.sql: null, models/new.sql: select 1 as id, models/v.sql: "from {{ ref('new') }}"}
    run: docs generate --no-build
    nodes: {models/v: {build.reason: edited}}

an edit to a custom materialization outdates what it built, and nothing else:
  - files:
      macros/mine.sql: >
        {% materialization mine, default %}
        {% call statement('main') %} create table {{ this }} as {{ sql }} {{ ending() }} {% endcall %}
        {{ return({'relations': [this]}) }} {% endmaterialization %}
      macros/ending.sql: "{% macro ending() %} limit 1 {% endmacro %}"
      models/m.sql: "{{ config(materialized='mine') }} select unnest([1, 1]) id"
      models/v.sql: select 1 as id
    run: build
  - {run: docs generate --no-build, nodes: {models/m: {build.status: pass}}}
  - files: {macros/ending.sql: "{% macro ending() %} limit 2 {% endmacro %}"}
    run: docs generate --no-build
    nodes: {models/m: {build.reason: edited}, models/v: {build.status: pass}}

an override of how tables are built outdates them:
  - {files: {models/v.sql: select 1 as id}, run: build}
  - files:
      macros/create.sql: "{% macro create_view_as(relation, sql) %} create view {{ relation }} as {{ sql }} limit 0 {% endmacro %}"
    run: docs generate --no-build
    nodes: {models/v: {build.reason: edited}}
