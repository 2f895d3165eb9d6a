# `--offline`, and the inference that also serves an empty database.

a source's columns come from its YAML and from how the project uses it:
  - files:
      models/s.yml: "sources: [{name: r, schema: main, tables: [{name: orders, columns: [{name: id}]}, {name: people}]}]"
      models/staged.sql: "select * from {{ source('r', 'orders') }}"
      models/totals.sql: "select status, sum(cents) as cents from {{ ref('staged') }} group by 1"
      models/joined.sql: "select cents, p.name from {{ source('r', 'orders') }} o join {{ source('r', 'people') }} p on o.id = p.id"
      models/unsure.sql: "select region from {{ source('r', 'orders') }} o join {{ source('r', 'people') }} p on o.id = p.id"
    run: docs generate --offline
    changes_nothing: true
    says: [No warehouse was opened]
    site_has: [The warehouse may have more.]
    site_lacks: [Every check passed]
    nodes:
      models/staged: {lineage_status: traced, columns_known: some, columns.1.name: cents, columns.2.name: status}
      models/joined: {lineage_status: traced, columns.0.inputs: [{node: source.shop.r.orders, column: cents}]}
      models/unsure: {lineage_status: partial}
  - {run: lineage totals.cents --offline, says: [r.orders.cents]}
  - {run: impact r.orders.status --offline, says: [totals.status]}

macros are given inferred columns, and a model that needs rows is not traced:
  - files:
      macros/m.sql: >
        {% macro listed(relation) %}{% if execute and load_relation(relation) %}
        {{ adapter.get_columns_in_relation(relation) | map(attribute='name') | join(', ') or '*' }}{% endif %}{% endmacro %}
      seeds/codes.csv: "code,label\n1,a\n"
      models/a.sql: "select code, upper(label) as shout from {{ ref('codes') }}"
      models/b.sql: "select {{ listed(ref('a')) }} from {{ ref('a') }}"
      models/c.sql: "select {{ listed(ref('b')) }} from {{ ref('b') }}"
      models/pivoted.sql: "select 1 as id {% if execute %}, {{ run_query('select 2')[0][0] }} as n{% endif %}"
      models/d.sql: "select {{ listed(ref('pivoted')) }} from {{ ref('pivoted') }}"
      models/e.sql: "select n from {{ ref('d') }}"
    run: docs generate --no-compile --empty-catalog
    absent: [db.duckdb, target/catalog.json]
    site_has: [A macro wrote it from inferred columns]
    nodes:
      models/c: {lineage_status: traced, columns_known: inferred, columns.1.inputs: [{node: model.shop.b, column: shout}]}
      models/pivoted: {lineage_status: untraced, lineage_reason: "Its Jinja needs the rows of a query, and no warehouse was opened."}
      models/d: {lineage_status: traced, columns_known: some, columns.0.name: n}
  - {run: compile --offline --select c, says: ["code, shout"], absent: [db.duckdb]}
  - {run: docs generate --no-build, nodes: {models/c: {lineage_status: traced}}}

a template that asks whether a source is a view is not fully traced:
  files:
    models/s.yml: "sources: [{name: r, tables: [{name: raw, columns: [{name: a}, {name: b}]}]}]"
    macros/m.sql: "{% macro raw() %}{{ return(load_relation(source('r', 'raw')) if execute else source('r', 'raw')) }}{% endmacro %}"
    models/asks.sql: "select {{ 'a' if raw().is_view else 'b' }} as x from {{ raw() }}"
    models/reads.sql: "select {{ 'a' if raw().type | lower != 'table' else 'b' }} as x from {{ raw() }}"
    models/plain.sql: "select {{ 'b' if raw() and not raw().is_cte else 'a' }} as x from {{ raw().include(database=false) }}"
  run: docs generate --offline
  nodes:
    models/asks: {lineage_status: partial}
    models/reads: {lineage_status: partial}
    models/plain: {lineage_status: traced}

an earlier look gives a source's columns, and recorded results are shown:
  - before: create table raw as select 1 as id, 2 as unused
    files:
      models/m.sql: "{{ config(materialized='table') }} select * from {{ source('r', 'raw') }}"
      models/s.yml: >
        {sources: [{name: r, schema: main, tables: [{name: raw}]}], models: [{name: m, columns: [{name: id, data_tests: [unique]}]}]}
    run: docs generate --build
  - &shows_the_past
    files: {db.duckdb: not a database}
    run: docs generate --offline
    nodes:
      models/m: {status: pass, columns.1.name: unused, exists: null}
      sources/r.raw: {columns_known: earlier, columns.1.type: INTEGER}
  - *shows_the_past
  - {run: clean}
  - *shows_the_past

credentials do not matter offline, and a connection that fails names the flag:
  - files:
      profiles.yml: >
        shop: {target: dev, outputs: {dev: {type: postgres, host: /no/such/socket, port: 5432, user: u,
        password: "{{ env_var('SITEGEN_UNSET_PASSWORD') }}", dbname: d, schema: s}}}
      models/m.sql: select 1 as id
    run: docs generate
    exit: 2
    says: [SITEGEN_UNSET_PASSWORD, --offline]
  - {run: docs generate, env: {SITEGEN_UNSET_PASSWORD: something}, exit: 2, says: [--offline], absent: [target/site]}
  - {run: docs generate --offline, nodes: {models/m: {lineage_status: traced}}}
  - {run: docs generate --offline --test, exit: 2, says: [--test needs the warehouse]}

a warehouse with no engine is offline by default:
  - files:
      profiles.yml: "shop: {target: dev, outputs: {dev: {type: databricks, catalog: main, schema: s}}}"
      models/m.sql: select 1 as `id`
    run: docs generate
    says: [no connection to databricks]
    nodes: {models/m: {lineage_status: traced}}
  - {run: docs generate --build, exit: 2, says: [--from-artifacts]}

nothing is downloaded:
  files: {packages.yml: "packages: [{package: acme/utils, version: 1.0.0}]"}
  run: docs generate --offline
  exit: 2
  says: [sitegen deps]

no column is made up:
  files:
    macros/m.sql: >
      {% macro prefixed(relation) %}{% set found = adapter.get_columns_in_relation(relation) %}
      {% for column in found %}{{ column.name }} as p_{{ column.name }}{{ ',' if not loop.last }}{% else %}*{% endfor %}{% endmacro %}
    models/s.yml: >
      sources: [{name: r, schema: main, tables: [{name: a, columns: [{name: email}, {name: id}]}, {name: b, columns: [{name: id}]}]}]
    models/both.sql: "select * from {{ source('r', 'a') }} union all by name select * from {{ source('r', 'b') }}"
    models/renamed.sql: "select {{ prefixed(source('r', 'b')) }} from {{ source('r', 'b') }}"
    models/reader.sql: "select p_id, p_phone from {{ ref('renamed') }}"
    models/correlated.sql: "select (select count(*) from {{ source('r', 'b') }} where k = outer_k) as n from {{ source('r', 'a') }}"
    models/listed.sql: "select id from {{ source('r', 'b') }} where id in (select code from {{ source('r', 'a') }})"
    models/placed.sql: "with c(x, y) as (select * from {{ source('r', 'a') }}) select x, y, (select #2 from {{ source('r', 'a') }}) as z from c"
  run: docs generate --offline
  site_lacks: ["\0", p_p_]
  column_names:
    sources/r.b: [id]
    models/renamed: [p_id, p_phone]
  nodes:
    models/correlated: {lineage_status: partial}
    models/listed: {lineage_status: traced}
    models/placed: {lineage_status: partial, columns.0.inputs: [], columns.1.inputs: [], columns.2.inputs: []}

a private value does not become an inferred column:
  - &stays_private
    files:
      models/s.yml: >
        sources: [{name: r, schema: main, tables: [{name: u}, {name: t, columns: [
        {name: id, data_type: "{{ env_var('TYPE') }}"}, {name: "{{ env_var('NAME') }}"}]}]}]
      models/staged.sql: "select * from {{ source('r', 'u') }}"
      models/a.sql: "select id, {{ var('given') }} as x from {{ source('r', 'u') }} where {{ env_var('NAME') }} = 1"
      models/b.sql: "select id from {{ ref('staged') }} where tenant = \"{{ env_var('TYPE') }}\""
      models/c.sql: >
        select {% for c in adapter.get_columns_in_relation(source('r', 't')) %}{{ c.name }}::{{ c.dtype }} as {{ c.name }},
        {% endfor %} 1 as one from {{ source('r', 't') }}
    run: "docs generate --offline --vars '{given: leakvar}'"
    env: {TYPE: leaktype, NAME: leakname}
    site_lacks: [leak]
    column_names: {sources/r.u: [id, tenant], models/c: [id, one]}
  - {<<: *stays_private, run: "docs generate --vars '{given: leakvar}'", exit: 1}

an earlier look is added to, and marks are kept:
  - before: create table t as select 1 as id, 'a' as email, 'b' as phone; create table other as select 1 as n
    files:
      models/s.yml: "sources: [{name: r, schema: main, tables: [{name: t, columns: [{name: email, tags: [pii]}]}]}]"
      models/asking.sql: >
        {{ config(materialized='table') }}{% do run_query('select 1') %} select id, email as contact from {{ source('r', 't') }}
      models/below.sql: "select contact from {{ ref('asking') }}"
      models/everything.sql: "select * from {{ source('r', 't') }}"
    run: docs generate --build
  - files:
      models/s.yml: >
        sources: [{name: r, schema: main, tables: [{name: t, columns: [{name: email, tags: [pii]}, {name: ssn, tags: [pii]}]}]}]
      models/newer.sql: "select ssn, added from {{ source('r', 't') }}"
    run: docs generate --offline
    site_lacks: [Gone]
    column_names: {models/asking: [id, contact], models/everything: [id, email, phone, ssn, added]}
    nodes:
      models/asking: {columns_known: earlier, columns.1.pii: true}
      models/below: {build.status: pass, columns.0.pii: true}
      models/newer: {lineage_status: traced, columns.0.pii: true}
  - files: {models/s.yml: "sources: [{name: r, schema: main, tables: [{name: t, identifier: other}]}]"}
    run: docs generate --offline
    column_names: {sources/r.t: [added, ssn]}
  - run: clean
  - {run: docs generate --offline, column_names: {sources/r.t: [added, ssn]}}
  - run: docs generate --no-build
  - run: clean
  - {run: docs generate --offline, column_names: {sources/r.t: ["n", added, ssn]}}
  - files: {models/s.yml: "sources: [{name: r, schema: elsewhere, tables: [{name: t, identifier: other}]}]"}
    run: docs generate --offline
    column_names: {sources/r.t: [added, ssn]}

a first run with seeds and no sources yet infers for templates too:
  files:
    seeds/codes.csv: "code\n1\n"
    models/s.yml: "sources: [{name: r, schema: raw, tables: [{name: t, columns: [{name: id}]}]}]"
    models/m.sql: >
      select {{ adapter.get_columns_in_relation(source('r', 't')) | map(attribute='name') | join(', ') or '*' }}
      from {{ source('r', 't') }}
  run: docs generate
  exit: 1
  nodes: {models/m: {status: error, lineage_status: traced, columns.0.inputs: [{node: source.shop.r.t, column: id}]}}

an offline site can be continued, and its home page names the faults:
  - files: {models/m.sql: select 1 as id, models/odd.sql: "select {{ env_var('SITEGEN_UNSET') }} as id"}
    run: docs generate --offline --output first
    file_has: {first/index.html: could not fully read 1 node}
  - {run: docs generate --offline --history first, never_says: [another database]}
a named dialect stands in for a profile whose type is not set:
  - files:
      profiles.yml: "shop: {target: dev, outputs: {dev: {type: \"{{ env_var('KIND') }}\"}}}"
      models/m.sql: select 1 as id
    run: docs generate --offline
    exit: 2
    says: ["profiles.yml, line 1", KIND, --warehouse]
  - {run: docs generate --offline --warehouse postgres, column_names: {models/m: [id]}}
  - {run: build --warehouse postgres, exit: 2, says: [KIND]}
  - {files: {sitegen.yml: "warehouse: snowflake"}, run: docs generate, column_names: {models/m: [ID]}}
