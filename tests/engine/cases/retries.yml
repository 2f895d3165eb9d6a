retry repeats the last command, even one that stopped before it ran anything:
  - &history
    files: {models/ticks.sql: "{{ config(materialized='incremental') }} select 1 as id"}
    run: run
  - &failed_refresh
    files: {models/ticks.sql: "{{ config(materialized='incremental') }} select nope"}
    run: run --full-refresh
    exit: 1
  - {files: {models/ticks.sql: "{{ unclosed"}, run: run, exit: 2}
  - files: {models/ticks.sql: "{{ config(materialized='incremental') }} select 2 as id"}
    run: retry
    rows: {from ticks order by 1: ["1", "2"]}
  - {run: retry, says: [left nothing to retry], rows: {from ticks order by 1: ["1", "2"]}}
that holds when it stopped before its target was known:
  - *history
  - *failed_refresh
  - {files: {dbt_project.yml: "name: ["}, run: run --target dev, exit: 2}
  - files:
      dbt_project.yml: "{name: shop, profile: shop}"
      models/ticks.sql: "{{ config(materialized='incremental') }} select 2 as id"
    run: retry
    rows: {from ticks order by 1: ["1", "2"]}
a command for another target is not retried:
  - *history
  - *failed_refresh
  - {run: seed --target typo, exit: 2}
  - files: {models/ticks.sql: "{{ config(materialized='incremental') }} select 2 as id"}
    run: retry
    rows: {from ticks: ["2"]}
a build that committed before its hook failed is not repeated unasked:
  - *history
  - &late_failure
    files:
      models/ticks.sql: "{{ config(materialized='incremental', post_hook=after_commit('from audit')) }} select 2 as id"
      models/below.sql: "from {{ ref('ticks') }}"
    run: run
    exit: 1
  - {before: create table audit (id int), run: retry, exit: 2, says: [ticks, --in-doubt skip], changes_nothing: true}
  - {run: retry --in-doubt skip, statuses: {below: success}, rows: {from below order by 1: ["1", "2"]}}
it is repeated on request:
  - *history
  - *late_failure
  - {before: create table audit (id int), run: retry --in-doubt repeat, rows: {from below order by 1: ["1", "2", "2"]}}
a build that failed is repeated, since it left nothing:
  - {files: {models/ticks.sql: "{{ config(materialized='incremental') }} select nope"}, run: run, exit: 1}
  - {files: {models/ticks.sql: "{{ config(materialized='incremental') }} select 1 as id"}, run: retry}
  - files: {models/ticks.sql: "{{ config(materialized='incremental', post_hook='from nope') }} select 2 as id"}
    run: run
    exit: 1
  - {before: create table nope (id int), run: retry, rows: {from ticks order by 1: ["1", "2"]}}
the compiled SQL of a deleted model goes:
  - {files: {models/a.sql: select 1, models/old/b.sql: select 2, models/c.sql: select 3}, run: compile}
  - files: {models/old/b.sql: null}
    run: run --select a
    absent: [target/compiled/shop/models/old]
    file_has: {target/compiled/shop/models/c.sql: select 3}
a custom materialization that fails after its commit is not repeated unasked:
  - files:
      macros/adding.sql: |
        {% materialization adding, default %}
        {% call statement('main') %}insert into log {{ sql }}{% endcall %}{% do adapter.commit() %}
        {% do run_query('from audit') %}{{ return({'relations': []}) }}
        {% endmaterialization %}
      models/m.sql: "{{ config(materialized='adding') }} select nope"
    before: create table log (id int)
    run: run
    exit: 1
  - {files: {models/m.sql: "{{ config(materialized='adding') }} select 1"}, run: retry, exit: 1}
  - {run: retry, exit: 2, says: [may have committed m], rows: {from log: ["1"]}}
a command that is refused for its flags leaves the last one to retry:
  - {files: {models/a.sql: select nope}, run: build, exit: 1}
  - {run: docs generate --full-refresh, exit: 2}
  - {files: {models/a.sql: select 1 as id}, run: retry, rows: {from a: ["1"]}}
