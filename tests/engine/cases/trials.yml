a hook that drains an inbox drains only the copy:
  - files:
      models/staged.sql: "{{ config(materialized='table', post_hook='delete from inbox') }} from inbox"
      models/ledger.sql: "{{ config(materialized='incremental') }} from {{ ref('staged') }}"
    before: create table inbox as select 1 as id
    run: build
  - before: insert into inbox values (2)
    run: docs generate
    changes_nothing: true
    says: [trial on a copy]
    trial_rows: {from ledger order by 1: ["1", "2"], from inbox: []}
    nodes: {models/ledger: {row_count: 2, from_trial: true}}
  - run: docs generate
    trial_rows: {from ledger order by 1: ["1", "2"]}
  - {run: build, never_says: [trial], rows: {from ledger order by 1: ["1", "2"]}}
rows added to a seed, and rows that a template deletes, stay:
  - {files: {seeds/s.csv: "id\n1\n"}, run: seed}
  - before: insert into s values (2); create table kept as select 1 as id
    files: {models/m.sql: "{% if execute %}{% do run_query('delete from kept') %}{% endif %} select 1 as id"}
    run: docs generate
    changes_nothing: true
    trial_rows: {from s: ["1"], from kept: []}
the trial is read until the database changes:
  - files:
      models/m.sql: "{{ config(materialized='table') }} select id from raw"
      models/m.yml: "models: [{name: m, columns: [{name: id, data_tests: [unique]}]}]"
    before: create table raw as select unnest([1, 2]) as id
    run: build
  - files: {models/m.sql: "{{ config(materialized='table') }} select 7 as id, id as tried from raw"}
    run: docs generate --strict
    exit: 1
    changes_nothing: true
    nodes: {models/m: {status: fail}}
  - {run: docs generate --no-build --strict, exit: 1, says: [trial on a copy], changes_nothing: true}
  - {run: lineage m.tried, says: [m.tried], changes_nothing: true}
  # The old table passes, which says nothing of the trial's.
  - {run: test, changes_nothing: true}
  - {run: docs generate --no-build --strict, exit: 1}
  - before: insert into raw values (3)
    run: docs generate --no-build
    never_says: [trial]
    nodes: {models/m: {status: outdated, from_trial: false}}
a trial's pass is not shown as the database's:
  - files:
      models/m.sql: "{{ config(materialized='table') }} select id from raw"
      models/m.yml: "models: [{name: m, columns: [{name: id, data_tests: [unique]}]}]"
    before: create table raw as select unnest([1, 1]) as id
    run: build
    exit: 1
  - {before: delete from raw where rowid = 0, run: docs generate --strict, nodes: {models/m: {status: pass}}}
  - before: create table other (id int)
    run: docs generate --no-build --strict
    exit: 1
    nodes: {models/m: {status: fail}}
a first run builds in place, and later ones do not:
  - files: {models/m.sql: "{{ config(materialized='external', location='m.csv') }} select {{ var('v', 1) }} as v"}
    run: docs generate
    never_says: [trial]
    rows: {from m: ["1"]}
    file_has: {m.csv: "v\n1"}
    absent: [target/sitegen-trial/shop+dev]
  - {run: docs generate --no-build, nodes: {models/m: {status: untested, from_trial: false}}}
  - {run: "docs generate --vars '{v: 2}'", changes_nothing: true, trial_rows: {from m: ["2"]}}
  - {run: "docs generate --build --vars '{v: 3}'", file_has: {m.csv: "v\n3"}, absent: [target/sitegen-trial/shop+dev]}
a first run whose hook would overwrite a file stays a trial:
  - files:
      inbox.csv: "id\n1\n"
      models/m.sql: "{{ config(materialized='incremental', post_hook=\"copy (from {{ this }} limit 0) to 'inbox.csv'\") }} from 'inbox.csv'"
    run: docs generate
    changes_nothing: true
    says: [trial on a copy]
  - {run: build, rows: {from m: ["1"]}}
a first run that would overwrite an external model's file stays a trial:
  files:
    m.csv: "mine\n"
    models/m.sql: "{{ config(materialized='external', location='m.csv') }} select 1 as id"
  run: docs generate
  changes_nothing: true
  says: [trial on a copy]
  trial_rows: {from m: ["1"]}
models read the files that the trial wrote, beside those that it did not:
  files:
    out/a.csv: "id\n1\n"
    out/b.csv: "id\n2\n"
    models/a.sql: "{{ config(materialized='table', post_hook=\"copy {{ this }} to './out/../out/a.csv'\") }} select 10 as id"
    models/one.sql: "from 'out/a.csv' -- {{ ref('a') }}"
    models/both.sql: "select *, 'out/a.csv' as name from read_csv(['out/*.csv']) -- {{ ref('a') }}"
  before: select 1
  run: docs generate
  changes_nothing: true
  trial_rows: {from one: ["10"], from "both" order by 1: [2|out/a.csv, 10|out/a.csv]}
a folder that is appended to starts with what it holds:
  - files:
      models/m.sql: >
        {{ config(materialized='external', location='parts', options={'partition_by': 'day', 'append': true}) }}
        select {{ var('day') }} as day, 0 as n
    run: "run --vars '{day: 1}'"
  - {run: "docs generate --vars '{day: 2}'", changes_nothing: true, trial_rows: {select day from m order by 1: ["1", "2"]}}
a write that would fail in place fails in the trial:
  files: {models/m.sql: "{{ config(materialized='external', location='no_folder/m.csv') }} select 1 as id"}
  before: select 1
  run: docs generate
  exit: 1
  changes_nothing: true
attached databases are copied too, from the profile or from a hook:
  - files:
      profiles.yml: "shop: {target: dev, outputs: {dev: {type: duckdb, path: db.duckdb, attach: [{path: a.duckdb}]}}}"
      dbt_project.yml: "{name: shop, profile: shop, on-run-start: \"attach if not exists 'b.duckdb'\"}"
      models/in_a.sql: "{{ config(materialized='incremental', database='a') }} select 1 as id"
      models/in_b.sql: "{{ config(materialized='table', post_hook=after_commit('create table if not exists b.log (id int); insert into b.log values (1)')) }} select 1 as id"
      models/counts.sql: >
        {{ config(materialized='table') }}
        select (select count(*) from {{ ref('in_a') }}), (select count(*) from b.log) -- {{ ref('in_b') }}
    run: run
  - {run: docs generate, changes_nothing: true, trial_rows: {from counts: [2|2]}}
a statement whose file cannot be told is refused:
  files:
    out.csv: "mine\n"
    models/m.sql: "{{ config(post_hook=\"copy {{ this }} to ('out' || '.csv')\") }} select 1 as id"
  before: select 1
  run: docs generate
  exit: 1
  says: [A trial does not run this, --build]
  changes_nothing: true
a mistyped hook gets DuckDB's own error:
  files: {models/m.sql: "{{ config(post_hook='dleete from t') }} select 1 as id"}
  run: docs generate
  exit: 1
  says: [syntax error]
a query that holds a COPY is not a read:
  files:
    out.csv: "mine\n"
    models/m.sql: "{% do run_query(\"with c as (copy (select 1) to 'out.csv') from c\") %} select 1 as id"
  before: select 1
  run: docs generate --no-build
  says: [could not be compiled]
  changes_nothing: true
a Python model runs, and can write only temporary files:
  - files:
      out.csv: "mine\n"
      models/good.py: |
        import tempfile
        def model(dbt, session):
            with tempfile.TemporaryFile() as file:
                file.write(b"spare")
            return session.sql("select 1 as id")
    run: docs generate
    never_says: [trial]
    rows: {from good: ["1"]}
  - files:
      models/opens.py: |
        def model(dbt, session):
            open("out.csv", "w").close()
      models/saves.py: |
        def model(dbt, session):
            session.sql("from range(1000000)").write_csv("out.csv")
    run: docs generate
    exit: 1
    says: [--build lets it write any]
    statuses: {good: success, opens: error, saves: error}
    changes_nothing: true
retry goes on with the trial, or begins again if the database has changed:
  - files:
      models/ticks.sql: "{{ config(materialized='incremental') }} select 1 as id"
      models/below.sql: "select nope from {{ ref('ticks') }}"
    before: select 1
    run: docs generate
    exit: 1
  - {run: retry, exit: 1, statuses: {below: error}, says: [trial on a copy], changes_nothing: true}
  - files: {models/below.sql: "from {{ ref('ticks') }}"}
    before: create table other (id int)
    run: retry
    statuses: {ticks: success, below: success}
    changes_nothing: true
    trial_rows: {from below: ["1"]}
row counts are those after the last hook:
  files:
    dbt_project.yml: "{name: shop, profile: shop, on-run-end: delete from m where range < 3}"
    models/m.sql: "{{ config(materialized='table') }} from range(10)"
  run: docs generate
  nodes: {models/m: {row_count: 7}}
a glob of everything covers what is written under it:
  - files:
      data/raw.csv: "id\n1\n2\n"
      models/s.yml: "sources: [{name: raw, meta: {external_location: \"read_csv('data/**')\"}, tables: [{name: all}]}]"
      models/first.sql: "{{ config(materialized='external', location='data/first.csv') }} select 3 as id"
      models/after.sql: "from read_csv('data/**') -- {{ ref('first') }}"
    before: select 1
    run: docs generate
    changes_nothing: true
    trial_rows: {from after order by 1: ["1", "2", "3"]}
  - files: {models/cut.sql: "{{ config(materialized='external', location='data/raw.csv') }} from {{ source('raw', 'all') }} limit 1"}
    run: build --select cut
    exit: 1
    says: [--full-refresh]
    file_has: {data/raw.csv: "1\n2"}
text that only looks like a path is left alone:
  files:
    in.csv: "id,c\n1,.\n2,out.csv\n3,x\n"
    models/out.sql: "{{ config(materialized='external', location='out.csv') }} select 1 as id"
    models/m.sql: >
      select id, trim('.' from 'out.csv') from read_csv('in.csv', nullstr = ['.', 'out.csv'])
      where c is distinct from 'out.csv' and c is not null -- {{ ref('out') }}
    seeds/jobs_to_execute.csv: "id\n1\n"
  before: select 1
  run: docs generate
  trial_rows: {from m: [3|out.csv], from jobs_to_execute: ["1"]}
the logs that a profile names are not written:
  - files:
      profiles.yml: >
        shop: {target: dev, outputs: {dev: {type: duckdb, path: db.duckdb,
        settings: {enable_profiling: json, profiling_output: profile.json, log_query_path: queries.log}}}}
      profile.json: "{}"
      queries.log: mine
      models/m.sql: select 1 as id
    before: select 1
    run: docs generate
    changes_nothing: true
  - {run: docs generate --no-build, changes_nothing: true}
views in the database, and Python models, read the trial's files too:
  - files:
      models/f.sql: "{{ config(materialized='external', location='f.csv') }} select range as id from range({{ var('n', 1) }})"
      models/by_path.py: |
        def model(dbt, session):
            dbt.ref("f")
            return session.read_csv("f.csv").union(session.sql("select * from 'f.csv'"))
    run: run
  - files: {models/by_view.sql: "{{ config(materialized='table') }} from own.by_hand -- {{ ref('f') }}"}
    before: create schema own; create view own.by_hand as from 'f.csv'
    run: "docs generate --vars '{n: 2}'"
    changes_nothing: true
    trial_rows: {select count(*) from by_view: ["2"], select count(*) from by_path: ["4"]}
a Python model can use a pool of processes:
  files:
    models/m.py: |
      from concurrent.futures import ProcessPoolExecutor
      def model(dbt, session):
          with ProcessPoolExecutor(1) as pool:
              return session.sql(f"select {pool.submit(abs, -1).result()} as id")
  run: docs generate
  rows: {from m: ["1"]}
an attachment that is in memory, or not there yet, can be read:
  files:
    profiles.yml: >
      shop: {target: dev, outputs: {dev: {type: duckdb, path: db.duckdb,
      attach: [{path: ":memory:", alias: scratch}, {path: later.duckdb}]}}}
    models/m.sql: select 1 as id
  before: select 1
  run: docs generate --no-build
  changes_nothing: true
a trial's results select nothing in the database:
  - {files: {models/m.sql: select 1 as id}, before: select 1, run: docs generate --target-path state}
  - {run: "build --select result:error+ --state state", exit: 2, says: [trial]}
