# Edits to the shop in conftest.py, and every change that must be reported, as "severity kind subject".
# `breaks` is all that the changes name as failing. A case holds for every kind of base unless `bases` says.

nothing:
  edits: {}
  changes: []

reformatting:
  edits:
    models/revenue.sql: |
      -- Reordered, recased and with new aliases.
      WITH o AS (SELECT * FROM {{ ref("orders") }})
      SELECT o.customer_id,
             SUM( o.amount ) AS total,
             MAX(cents) most
      FROM o WHERE (o.status = 'paid' AND cents > {{ var('least') }}) GROUP BY 1
    models/raw_copy.sql: "SELECT *,\n  1 AS one -- always\nFROM {{ source('app', 'events') }}"
  changes: []

a column that nothing reads is removed:
  edits: {models/stg_orders.sql: [" note,", ""]}
  changes: [safe column_removed stg_orders.note]

a column that is only filtered on, beyond a star, is removed:
  edits: {models/stg_orders.sql: [" status,", ""]}
  changes: [breaking column_removed stg_orders.status]
  breaks: [revenue filters on orders.status]

a column that only an unused CTE names is removed:
  edits: {models/stg_orders.sql: [" channel,", ""]}
  changes: [breaking column_removed stg_orders.channel]
  breaks: [revenue names stg_orders.channel]

a column goes together with the filter on it:
  edits:
    models/stg_orders.sql: [" status,", ""]
    models/revenue.sql: ["status = 'paid' and ", ""]
  changes: [values filter_changed revenue, safe column_removed stg_orders.status]

a column that only its tests read is removed:
  edits: {models/stg_orders.sql: ["id as order_id, ", ""]}
  changes: [breaking column_removed stg_orders.order_id]
  breaks:
    - not_null on order_id (stg_orders)
    - unique on order_id (stg_orders)

a column is removed beside a star of a source:
  edits: {models/raw_copy.sql: [", 1 as one", ""]}
  changes: [breaking column_removed raw_copy.one]
  breaks: [ones filters on raw_copy.one]

a column is removed from under an exposure:
  edits: {models/top.sql: [", total", ""]}
  changes: [unknown column_removed top.total]

a seed loses a column:
  edits: {seeds/raw_orders.csv: "id,customer_id,status,cents,channel\n1,7,paid,250,web\n"}
  changes: [breaking column_removed raw_orders.note, values seed_changed raw_orders]
  breaks: [stg_orders computes from raw_orders.note]

a column is renamed and its reader is not:
  edits: {models/stg_orders.sql: ["as amount", "as dollars"]}
  changes: [breaking column_renamed stg_orders.amount]
  breaks: [revenue computes from orders.amount]

a column is renamed and its readers follow:
  edits:
    models/stg_orders.sql: [" status,", " status as state,", "as amount", "as dollars"]
    models/revenue.sql: [status, state, amount, dollars]
  changes: [safe column_renamed stg_orders.status, safe column_renamed stg_orders.amount]

a column is added:
  edits: {models/stg_orders.sql: [" note,", " note, upper(note) as shout,"]}
  changes: [safe column_added stg_orders.shout]

a column is retyped:
  edits: {models/stg_orders.sql: [as integer, as varchar]}
  changes: [breaking column_retyped stg_orders.cents]
  breaks:
    - "revenue would fail: Cannot compare values of type VARCHAR and type INTEGER_LITERAL - an explicit cast is required"

a column is widened:
  edits: {models/stg_orders.sql: ["cast(cents as integer)", "cents::bigint"]}
  changes: [values column_retyped stg_orders.cents]

a formula changes:
  edits: {models/revenue.sql: [sum(amount), avg(amount)]}
  changes: [values formula_changed revenue.total]

a macro changes:
  edits: {macros/dollars.sql: ["100.0", "1000.0"]}
  changes: [values formula_changed stg_orders.amount]

a var changes:
  edits: {dbt_project.yml: ["least: 0", "least: 5"]}
  changes: [values filter_changed revenue]

a join is added:
  edits: {models/top.sql: ["}}", "}} join {{ ref('stg_orders') }} using (customer_id)"]}
  changes: [values join_changed top]

only the incremental branch changes:
  edits: {models/events.sql: ["order_id >", "order_id >="]}
  changes: [values filter_changed events]
  bases: [git, site]

a model is renamed and its readers follow:
  edits:
    models/orders.sql: null
    models/all_orders.sql: "select * from {{ ref('stg_orders') }}"
    models/revenue.sql: ["'orders'", "'all_orders'"]
  changes: [safe model_renamed all_orders]

a model is renamed under an exposure:
  edits:
    models/top.sql: null
    models/best.sql: "select customer_id, total from {{ ref('revenue') }}"
    models/shop.yml: ["'top'", "'best'"]
  changes: [breaking model_renamed best]
  breaks: [board reads it by name]

models come and go:
  edits: {models/events.sql: null, models/new.sql: "select 1 as a"}
  changes: [safe model_added new, safe model_removed events]

a model that is not traced is never safe:
  edits: {models/new.py: "def model(dbt, session):\n    return dbt.ref('top')\n"}
  changes: [unknown model_added new]

a column goes from above a Python model:
  edits:
    models/new.py: "def model(dbt, session):\n    return dbt.ref('orders')\n"
    models/stg_orders.sql: [" note,", ""]
  changes: [unknown column_removed stg_orders.note, unknown model_added new]

a star of unknown columns is narrowed:
  edits: {models/raw_copy.sql: ["*,", "* exclude (order_id),"]}
  changes: [unknown sql_changed raw_copy]
  bases: [git]

a star of known columns is narrowed:
  edits: {models/raw_copy.sql: ["*,", "* exclude (order_id),"]}
  changes: [safe column_removed raw_copy.order_id]
  bases: [site, dbt]

tests and descriptions are lost:
  edits:
    models/shop.yml:
      - "description: Orders."
      - ""
      - "description: The key."
      - ""
      - "[unique, not_null]"
      - "[{not_null: {config: {severity: warn}}}]"
  changes:
    - safe description_lost stg_orders
    - safe description_lost stg_orders.order_id
    - safe test_lost stg_orders.order_id
    - safe test_weakened stg_orders.order_id

settings change:
  edits:
    models/events.sql: ["'incremental'", "'incremental', unique_key='order_id'"]
    models/orders.sql: [select, "{{ config(materialized='table') }} select"]
  changes: [values config_changed events, safe materialization_changed orders]
  bases: [git, site]

an incremental table keeps a column that its SQL has lost:
  edits: {models/events.sql: [" kind,", ""]}
  changes: [unknown column_removed events.kind]
  bases: [git, site]

a source is pointed elsewhere:
  edits: {models/shop.yml: ["identifier: raw_events", "identifier: raw_events_v2"]}
  changes: [values source_moved app.events]

a model is removed from under a ref:
  edits: {models/revenue.sql: null}
  changes: [breaking model_removed revenue]
  breaks: [top still refers to it]

a model is renamed and a reader is not:
  edits: {models/orders.sql: null, models/all_orders.sql: "select * from {{ ref('stg_orders') }}"}
  changes: [breaking model_renamed all_orders]
  breaks: [revenue still refers to it]

a ref finds nothing:
  edits: {models/top.sql: [revenue, revnue]}
  changes: [breaking sql_broken top]

a macro that is in use is removed:
  edits: {macros/dollars.sql: null}
  changes: [breaking sql_broken stg_orders]
  bases: [git]

a hook of the project changes:
  edits: {dbt_project.yml: ["'view'", "'click'"]}
  changes: [unknown hooks_changed shop]

a column is added beside a macro that dbt spells differently:
  edits: {models/events.sql: [" kind,", " upper(kind) as kind,"]}
  changes: [values formula_changed events.kind, unknown formula_changed events.due]
  bases: [dbt]

the branches of an incremental model trade places:
  edits: {models/events.sql: [if is_, if not is_]}
  changes: [unknown branch_changed events]
  bases: [git]

a source's schema changes, or else the target does:
  edits: {models/shop.yml: ["schema: main", "schema: other"]}
  changes: [unknown schema_changed app.events]
  bases: [site, dbt]

a source may have gained a column since the base:
  edits: {models/ones.sql: [kind, "kind, newer"]}
  changes: [unknown column_added ones.newer]
  bases: [site, dbt]

# From here on, `files` are committed first.

the child of an ephemeral model reads the column:
  files:
    models/part.sql: "{{ config(materialized='ephemeral') }} select id, note from {{ ref('raw_orders') }}"
    models/whole.sql: "select id from {{ ref('part') }} where note = 'a'"
  edits: {models/part.sql: [", note", ""]}
  changes: [breaking column_removed part.note]
  breaks: [whole filters on part.note]

a natural join loses one of its keys:
  files:
    models/pairs.sql: "select 1 as a from {{ ref('stg_orders') }} natural join {{ ref('raw_orders') }}"
  edits: {models/stg_orders.sql: [" note,", ""]}
  changes: [breaking column_removed stg_orders.note, values join_changed pairs]
  breaks: [pairs joins on it by name]

a new column makes a name ambiguous:
  files:
    models/pairs.sql: "select id from {{ ref('raw_orders') }} cross join {{ ref('top') }}"
  edits: {models/top.sql: [", total", ", total, 1 as id"]}
  changes: [breaking column_added top.id]
  breaks: ["pairs would fail: a name on line 1 is a column of two tables"]

a new column changes what is distinct:
  files: {models/many.sql: "select count(*) as n from (select distinct * from {{ ref('top') }})"}
  edits: {models/top.sql: [", total", ", total, most"]}
  changes: [values column_added top.most, values rows_changed many]

a union by name does without the column:
  files:
    models/both.sql: "select * from {{ ref('stg_orders') }} union all by name select * from {{ ref('raw_orders') }}"
  edits: {models/stg_orders.sql: [" note,", ""]}
  changes: [values column_removed stg_orders.note, values formula_changed both.note]

null moves to the other branch of a union:
  files: {models/both.sql: "select total from {{ ref('top') }} union all select null from {{ ref('top') }} where total > 1"}
  edits: {models/both.sql: [select null, select  total, select total from, select null as total from]}
  changes: [values formula_changed both.total]

the latest version lacks the column:
  files:
    models/sales_v1.sql: select 1 as a, 2 as b
    models/sales_v2.sql: select 1 as a
    models/sales.yml: "models: [{name: sales, latest_version: 1, versions: [{v: 1}, {v: 2}]}]"
    models/reader.sql: "select b from {{ ref('sales') }}"
  edits: {models/sales.yml: ["version: 1", "version: 2"]}
  changes: [breaking sql_broken reader, values formula_changed reader.b, values rows_changed reader]

a hook names the column:
  files: {models/kept.sql: "{{ config(post_hook='create index i on {{ this }} (note)') }} select * from {{ ref('orders') }}"}
  edits: {models/stg_orders.sql: [" note,", ""]}
  changes: [breaking column_removed stg_orders.note]
  breaks: [kept names it in its post-hook]

a var of a hook changes:
  files:
    models/kept.sql: |
      {{ config(post_hook="delete from {{ this }} where a < {{ var('cut', 1) }}") }} select 1 as a
  edits: {dbt_project.yml: ["least: 0", "least: 0, cut: 2"]}
  changes: [unknown config_changed kept]

a var of the project's hook changes, by way of another:
  files:
    dbt_project.yml: |
      name: shop
      profile: shop
      vars: {least: 0, shop: {days: 1}, age: "{{ var('days') }}"}
      on-run-end: ["select {{ var('age') }}"]
  edits: {dbt_project.yml: ["days: 1", "days: 2"]}
  changes: [unknown hooks_changed shop]

a var changes that a hook reads only when it runs:
  files:
    macros/cut.sql: "{% macro cut() %}{% if execute %} select {{ var('cut', 1) }} {% endif %}{% endmacro %}"
    models/kept.sql: "{{ config(post_hook='{{ cut() }}') }} select 1 as a"
  edits: {dbt_project.yml: ["least: 0", "least: 0, cut: 2"]}
  changes: [unknown config_changed kept]

the meta that a hook reads changes:
  files:
    models/kept.sql: "{{ config(post_hook='select {{ model.config.meta.cut }}') }} select 1 as a"
    models/kept.yml: "models: [{name: kept, config: {meta: {cut: 1}}}]"
  edits: {models/kept.yml: ["cut: 1", "cut: 2"]}
  changes: [unknown config_changed kept]

a var of the project's own materialization changes:
  files: &limited
    macros/mine.sql: |
      {% materialization mine, default %}
      {{ run_query(sql ~ ' limit ' ~ config.get('most') ~ ' offset ' ~ var('skip', 0)) }}
      {% endmaterialization %}
    models/odd.sql: "{{ config(materialized='mine', most=5, unread=1) }} select 1 as a"
  edits: {dbt_project.yml: ["least: 0", "least: 0, skip: 2"]}
  changes: [unknown config_changed odd]

a setting of the project's own materialization changes:
  files: *limited
  edits: {models/odd.sql: ["most=5", "most=0"]}
  changes: [unknown config_changed odd]

a var and a setting change that the materialization does not read:
  files: *limited
  edits: {models/odd.sql: ["unread=1", "unread=2"], dbt_project.yml: ["least: 0", "least: 0, other: 2"]}
  changes: []

a var of an override changes:
  files:
    macros/create.sql: "{% macro create_view_as(relation, sql) %}{{ sql }} limit {{ var('most', 9) }}{% endmacro %}"
  edits: {dbt_project.yml: ["least: 0", "least: 0, most: 2"]}
  changes: [unknown macros_changed shop]

an override narrows what tests read:
  files:
    macros/where.sql: "{% macro get_where_subquery(relation) %}(from {{ relation }} where true){% endmacro %}"
  edits: {macros/where.sql: [where true, where false]}
  changes: [unknown macros_changed shop]

only another target names the column:
  files: &by_target
    models/live.sql: "select order_id from {{ ref('orders') }} {% if target.name == 'prod' %} where note = 'a' {% endif %}"
  edits: {models/stg_orders.sql: [" note,", ""]}
  changes: [unknown column_removed stg_orders.note]

only another target's branch changes:
  files: *by_target
  edits: {models/live.sql: ["'a'", "'b'"]}
  changes: [unknown branch_changed live]

another target's branch is reformatted:
  files: *by_target
  edits: {models/live.sql: ["{% if", "\n{%- if", "where note", "WHERE\n note"]}
  changes: []

a unit test is given the column:
  files:
    models/unit.yml: |
      unit_tests:
        - name: sums
          model: top
          given: [{input: "ref('revenue')", format: csv, rows: "total,most\n1,2"}]
          expect: {rows: [{total: 1}]}
  edits: {models/revenue.sql: [", max(cents) as most", ""]}
  changes: [breaking column_removed revenue.most]
  breaks: [sums (top)]

an incremental table refuses a new column:
  files: {models/kept.sql: "{{ config(materialized='incremental', on_schema_change='fail') }} from {{ ref('top') }}"}
  edits: {models/top.sql: [", total", ", total, most"]}
  changes: [unknown column_added top.most]

a contract's column is widened:
  files:
    models/promised.sql: select 1::integer as a
    models/promised.yml: "models: [{name: promised, config: {contract: {enforced: true}}, columns: [{name: a, data_type: integer}]}]"
  edits: {models/promised.sql: [integer, bigint]}
  changes: [breaking column_retyped promised.a]

the project's own materialization changes:
  files:
    macros/mine.sql: "{% materialization mine, default %} {{ run_query(sql) }} {% endmaterialization %}"
    models/odd.sql: "{{ config(materialized='mine') }} select 1 as a"
  edits: {macros/mine.sql: ["(sql)", "(sql ~ ' limit 1')"]}
  changes: [values config_changed odd]

the rule for naming schemas changes:
  files: {macros/names.sql: "{% macro generate_schema_name(name, node) %}{{ 'main' }}{% endmacro %}"}
  edits: {macros/names.sql: ["'main'", "'other' if node.name == 'top' else 'main'"]}
  changes: [breaking relation_moved top]
  breaks: [board reads it by name]

a column is quoted in another case, where that counts:
  files: {profiles.yml: "shop: {target: dev, outputs: {dev: {type: postgres, dbname: shop, schema: main}}}"}
  edits: {models/top.sql: [", total", ', total as "Total"']}
  changes: [unknown column_recased top.Total]

a column that reaches to_json through a star changes case:
  files: {models/packed.sql: "select to_json(o) as body from {{ ref('orders') }} as o"}
  edits: {models/stg_orders.sql: [" note,", " note as Note,"]}
  changes: [values formula_changed packed.body]

a column changes case in the model that packs it, beside unknown columns:
  files: {models/packed.sql: "select *, to_json(o) as body from (select *, 1 as one from {{ source('app', 'events') }}) as o"}
  edits: {models/packed.sql: ["as one", "as ONE"]}
  changes: [values formula_changed packed.body]

a key of a struct changes case:
  files: {models/packed.sql: "select to_json({'total': total}) as body from {{ ref('top') }}"}
  edits: {models/packed.sql: ["'total'", "'Total'"]}
  changes: [values formula_changed packed.body]

a column whose name UNPIVOT makes a value changes case:
  files: {models/long.sql: "unpivot {{ ref('revenue') }} on total, most into name measure value amount"}
  edits: {models/revenue.sql: ["as most", "as Most"]}
  changes: [values formula_changed long.measure]

only a reference changes case, and DuckDB keeps the column's spelling:
  files: {models/packed.sql: "select to_json(t) as body from {{ ref('top') }} as t"}
  edits: {models/top.sql: [", total", ", TOTAL"]}
  changes: []

a filter moves across a window:
  files:
    models/share.sql: "select s from (select total, sum(total) over () as s from {{ ref('top') }}) where total > 1"
  edits: {models/share.sql: [") where total > 1", " where total > 1)"]}
  changes: [values formula_changed share.s]

a formula moves across an outer join:
  files:
    models/flags.sql: |
      select known from {{ ref('orders') }}
      left join (select customer_id, 1 as known from {{ ref('top') }}) using (customer_id)
  edits: {models/flags.sql: [", 1 as known", "", select known, select 1 as known]}
  changes: [values formula_changed flags.known]

a model no longer parses:
  edits: {models/top.sql: ["select", "{% if %} select"]}
  changes: [breaking sql_broken top]

a model newly needs a variable that is not set:
  edits: {models/top.sql: ["select", "select {{ env_var('UNSET') }},"]}
  changes: [breaking sql_broken top]

a new model does not parse:
  edits: {models/new.sql: "{% if %}"}
  changes: [breaking sql_broken new]

a fault that the base has too is no change:
  files: {models/far.sql: "select id from {{ ref('finance', 'orders') }}"}
  edits: {}
  changes: []

a model newly reads another project:
  edits: {models/new.sql: "select id from {{ ref('finance', 'ledger') }}"}
  changes: [safe model_added ledger, unknown model_added new, unknown sql_changed new]

a function's body changes the columns that call it:
  files: &with_a_function
    functions/twice.sql: n * 2
    functions/f.yml: "functions: [{name: twice, arguments: [{name: n, data_type: int}], returns: {data_type: int}}]"
    models/doubled.sql: "select {{ function('twice') }}(cents) as cents, status from {{ ref('orders') }}"
  edits: {functions/twice.sql: n * 3}
  changes: [unknown function_changed twice, values formula_changed doubled.cents]

a new model calls the project's function:
  files: *with_a_function
  edits: {models/four.sql: "select {{ function('twice') }}(cents) as a from {{ ref('orders') }}", models/more.sql: "select other.thrice(cents) as a from {{ ref('orders') }}"}
  changes: [unknown model_added four, breaking sql_broken more]

a function's body names no argument:
  files: *with_a_function
  edits: {functions/twice.sql: nope * 2}
  changes: [breaking sql_broken twice, unknown function_changed twice, values formula_changed doubled.cents]

a function gains an argument:
  files: *with_a_function
  edits: {functions/f.yml: ["int}], returns", "int}, {name: m, data_type: int}], returns"]}
  changes: [unknown sql_changed twice]

a column that only a function reads is removed:
  files:
    functions/noted.sql: "select max(note) from {{ ref('stg_orders') }}"
    functions/f.yml: "functions: [{name: noted, returns: {data_type: text}}]"
    models/caller.sql: "select {{ function('noted') }}() as last_note"
  edits: {models/stg_orders.sql: [" note,", ""]}
  changes: [breaking column_removed stg_orders.note, values formula_changed caller.last_note]
  breaks: [noted computes from stg_orders.note]

vars.yml is the commit's own:
  files:
    dbt_project.yml: "name: shop\nprofile: shop"
    vars.yml: "vars: {least: 100}"
  edits: {vars.yml: ["100", "200"]}
  changes: [values filter_changed revenue]

# The binder. `says` holds parts of the terminal's report, and `never` what must not be in it.

a column is added outside the grouping:
  edits: {models/revenue.sql: ["select customer_id,", "select customer_id, note,"]}
  changes: [breaking sql_broken revenue]
  says: ['column "note" must appear in the GROUP BY clause', "[binder]", "Exposures  board"]

a position is out of range:
  edits: {models/top.sql: ["}}", "}} order by 3"]}
  changes: [breaking sql_broken top]

a position is out of range above a source of unknown columns:
  files: {models/some.sql: "select * from (select kind from {{ source('app', 'events') }})"}
  edits: {models/some.sql: ["}})", "}}) order by 2"]}
  changes: [breaking sql_broken some]

a position may be among a source's unknown columns:
  files: {models/some.sql: "select kind from (select * from {{ source('app', 'events') }})"}
  edits: {models/some.sql: ["}})", "}} order by 9)"]}
  changes: [unknown sql_changed some]

a filter is cut short:
  edits: {models/top.sql: ["}}", "}} where total > 0 and"]}
  changes: [breaking sql_broken top]
  says: [syntax error]

a function does not exist:
  edits: {models/top.sql: [", total", ", total, rounded(total) as near"]}
  changes: [breaking sql_broken top]

a function that a hook makes is taken on trust:
  files: {dbt_project.yml: "{name: shop, profile: shop, vars: {least: 0}, on-run-start: ['create macro rounded(x) as x']}"}
  edits: {models/top.sql: [", total", ", total, rounded(total) as near"]}
  changes: [unknown column_added top.near]

an extension's function is taken on trust:
  edits: {models/top.sql: [", total", ", total, st_point(total, total) as place"]}
  changes: [unknown column_added top.place]

only the incremental form does not bind:
  edits: {models/events.sql: ["from {{ this }})", "from {{ this }} order by 2)"]}
  changes: [breaking sql_broken events]
  bases: [git]

a number becomes a decimal:
  edits: {models/stg_orders.sql: [as integer, "as decimal(12, 2)"]}
  changes: [values column_retyped stg_orders.cents]
  says: ["[binder]"]

a formula gives another type, and a model far below cannot take it:
  edits: {models/stg_orders.sql: ["{{ dollars('cents') }}", "concat('$', cents)"]}
  changes: [breaking formula_changed stg_orders.amount]
  breaks: ["revenue would fail: No function matches the given name and argument types 'sum(VARCHAR)'"]
  says: [Its type changes from DOUBLE to VARCHAR]

a seed's column becomes text:
  edits: {seeds/raw_orders.csv: ["250", "lots"]}
  changes: [breaking column_retyped raw_orders.cents, values seed_changed raw_orders]
  breaks:
    - "stg_orders would fail: No function matches the given name and argument types '/(VARCHAR, DECIMAL(4,1))'"

a seed no longer loads:
  edits: {seeds/raw_orders.csv: ["web,a", "web,a,b"]}
  changes: [breaking sql_broken raw_orders, values seed_changed raw_orders]

text is summed, though no source's type is known:
  files:
    models/stamps.sql: "select date_trunc('day', ts) as day, size from {{ source('app', 'events') }}"
    models/sizes.sql: "select day + interval 1 day as due, sum(size) as size from {{ ref('stamps') }} group by 1"
  edits: {models/stamps.sql: [", size", ", cast(size as text) as size"]}
  changes: [breaking formula_changed stamps.size]
  breaks: ["sizes would fail: No function matches the given name and argument types 'sum(VARCHAR)'"]

a guessed type breaks nothing:
  files: {models/due.sql: "select ts + 1 as due from {{ source('app', 'events') }}"}
  edits:
    models/due.sql: [" as due", " as due, year(ts + 1) as y"]
    models/years.sql: "select year(due) as y from {{ ref('due') }}"
  changes: [unknown column_added due.y, unknown model_added years]
  says: ["depends on a source's types"]

a source's declared type is used:
  files: {models/more.yml: "sources: [{name: crm, tables: [{name: people, columns: [{name: city, data_type: text}]}]}]"}
  edits:
    models/good.sql: "select upper(city) as city from {{ source('crm', 'people') }}"
    models/bad.sql: "select sum(city) as city from {{ source('crm', 'people') }}"
  changes: [safe model_added good, breaking sql_broken bad]

a source that is a file is not opened:
  files:
    models/more.yml: "sources: [{name: crm, tables: [{name: people, meta: {external_location: \"read_csv('gone.csv')\"}}]}]"
    models/cities.sql: "select city, count(*) as n from {{ source('crm', 'people') }} group by 1"
  edits: {models/cities.sql: ["city,", "city, name,"]}
  changes: [breaking sql_broken cities]
  says: ["[binder]"]

a new column is taken from a source that may lack it:
  files: {models/some.sql: "select kind from {{ source('app', 'events') }} where order_id > 0"}
  edits: {models/some.sql: ["kind", "kind, order_id, knid"]}
  changes: [safe column_added some.order_id, unknown column_added some.knid]

text is converted in a new column:
  edits: {models/stg_orders.sql: [" note,", " note, cast(note as date) as noted_on,"]}
  changes: [unknown column_added stg_orders.noted_on]

a model that was refused already:
  files: {models/bad.sql: "select customer_id, sum(total) as n from {{ ref('top') }}"}
  edits: {models/bad.sql: [" as n", " as n, 1 as one"]}
  changes: [unknown column_added bad.one, unknown sql_changed bad]

a new test names a column that is not there:
  edits: {models/shop.yml: ["- name: revenue", "- name: revenue\n    columns: [{name: nope, data_tests: [not_null]}]"]}
  changes: [breaking test_broken not_null on nope (revenue)]

a retype breaks a test and a contract below:
  files:
    tests/positive.sql: "select 1 from {{ ref('orders') }} where customer_id < 0"
    models/promised.sql: "select customer_id from {{ ref('top') }}"
    models/promised.yml: "models: [{name: promised, config: {contract: {enforced: true}}, columns: [{name: customer_id, data_type: int}]}]"
  edits: {models/stg_orders.sql: [" customer_id,", " customer_id::text as customer_id,"]}
  changes: [breaking column_retyped stg_orders.customer_id]
  breaks:
    - "positive (orders) would fail: Cannot compare values of type VARCHAR and type INTEGER_LITERAL - an explicit cast is required"
    - 'promised would fail: its contract has "customer_id" as INTEGER, and its query gives VARCHAR'

a star over unknown columns gives way to a list:
  files: &below_a_star
    models/all.sql: "select * from {{ source('app', 'events') }}"
    models/some.sql: "select p, q from {{ ref('all') }}"
  edits: {models/all.sql: ["*", "id, q"]}
  changes: [breaking sql_broken some, unknown sql_changed all]

a star over unknown columns leaves out one that is read:
  files: *below_a_star
  edits: {models/all.sql: ["*", "* exclude (p)"]}
  changes: [breaking column_removed all.p]
  breaks: [some computes from all.p]

# Edits that change no value.

comparisons are turned round:
  edits: {models/revenue.sql: ["status = 'paid' and cents > {{ var('least') }}", "{{ var('least') }} < cents and 'paid' = status"]}
  changes: []

only a comparison's operands trade places:
  edits: {models/revenue.sql: ["cents > {{ var('least') }}", "{{ var('least') }} > cents"]}
  changes: [values filter_changed revenue]

a step moves into a model of its own:
  edits: &moved
    models/paid.sql: "select * from {{ ref('orders') }} where status = 'paid' and cents > {{ var('least') }}"
    models/revenue.sql: "select paid.customer_id, sum(amount) as total, max(cents) as most from {{ ref('paid') }} group by 1"
  changes: [safe model_added paid]

a step moves into two models, one of them ephemeral:
  edits:
    models/paid.sql: "{{ config(materialized='ephemeral') }} select * from {{ ref('orders') }} where status = 'paid' and cents > 0"
    models/sums.sql: "select customer_id, sum(amount) as total, max(cents) as most from {{ ref('paid') }} group by 1"
    models/revenue.sql: "with sums as (select * from {{ ref('sums') }}) select * from sums"
  changes: [safe model_added paid, safe model_added sums]

a step changes as it moves:
  edits:
    <<: *moved
    models/paid.sql: "select * replace (amount * 2 as amount) from {{ ref('orders') }} where status = 'paid' and cents > 0"
  changes: [safe model_added paid, values formula_changed revenue.total]
  says: ["sum(amount * 2)"]

a model is folded into its child:
  files: *moved
  edits:
    models/paid.sql: null
    models/revenue.sql: >
      select customer_id, sum(amount) as total, max(cents) as most from {{ ref('orders') }}
      where status = 'paid' and cents > 0 group by 1
  changes: [safe model_removed paid]

# What is promised of the data.

an incremental model gets a new formula:
  edits: {models/events.sql: [" kind,", " lower(kind) as kind,"]}
  changes: [values formula_changed events.kind]
  says: [Old rows of events keep the old formula until a full refresh]
  bases: [git, site]

a column is renamed under an exposure:
  edits: {models/top.sql: [", total", ", total as revenue"]}
  changes: [unknown column_renamed top.total]
  says: [An exposure reads the table, "Exposures  board"]

a freshness check is lost, and another loosened:
  files:
    models/more.yml: |
      sources:
        - name: crm
          config: {loaded_at_field: at}
          tables:
            - {name: a, config: {freshness: {warn_after: {count: 1, period: day}}}}
            - {name: b, config: {freshness: {warn_after: {count: 2, period: day}}}}
  edits: {models/more.yml: [", config: {freshness: {warn_after: {count: 1, period: day}}}", "", "count: 2", "count: 9"]}
  changes: [safe freshness_lost crm.a, safe freshness_weakened crm.b]

a mark of personal data is removed:
  files: &personal
    seeds/marks.yml: "seeds: [{name: raw_orders, columns: [{name: note, config: {tags: [pii]}}]}]"
  edits: {seeds/marks.yml: [pii, free]}
  changes: [unknown pii_unmarked raw_orders.note]

a mark of personal data is added:
  edits: *personal
  changes: []

personal data reaches a table and its exposure:
  files: *personal
  edits:
    models/revenue.sql: [" as most", " as most, max(note) as remark"]
    models/top.sql: [", total", ", total, remark"]
  changes:
    - safe column_added revenue.remark
    - safe column_added top.remark
    - unknown pii_reached revenue.remark
    - unknown pii_reached top.remark
  says: [now holds personal data from raw_orders.note, "Exposures  board"]

an exposure starts to read personal data:
  files: *personal
  edits: {models/shop.yml: ["\"ref('top')\"", "\"ref('top')\", \"ref('orders')\""]}
  changes: [unknown pii_reached board]

another model's hook names the column:
  files: {models/kept.sql: "{{ config(post_hook=\"delete from {{ this }} where a in (select note from {{ ref('orders') }})\") }} select 'a' as a"}
  edits: {models/stg_orders.sql: [" note,", ""]}
  changes: [breaking column_removed stg_orders.note]
  breaks: [kept names it in its post-hook]

a constraint that nothing enforces names the column:
  files: {models/more.yml: "models: [{name: orders, constraints: [{type: check, expression: \"note <> ''\"}]}]"}
  edits: {models/stg_orders.sql: [" note,", ""]}
  changes: [unknown column_removed stg_orders.note]
  says: [It may be named in the constraints of orders]

# The semantic layer.

a measure sums another column:
  files: &semantic
    models/semantic.yml: |
      semantic_models:
        - name: sales
          model: ref('orders')
          entities: [{name: sale, type: primary, expr: order_id}]
          dimensions: [{name: channel, type: categorical}]
          measures: [{name: paid, agg: sum, expr: amount}, {name: sales, agg: count, expr: order_id}]
      metrics:
        - {name: takings, label: Takings, type: simple, type_params: {measure: paid}}
        - name: order_count
          label: Orders
          type: simple
          type_params: {measure: sales}
          filter: "{{ Dimension('sale__channel') }} = 'web'"
  edits: {models/semantic.yml: ["expr: amount", "expr: cents"]}
  changes: [values measure_changed sales.paid]
  says: [sum(cents), takings]
  never: [order_count]

a new formula touches only the metrics that read it:
  files: *semantic
  edits: {macros/dollars.sql: ["100.0", "1000.0"]}
  changes: [values formula_changed stg_orders.amount]
  says: [takings]
  never: [order_count]

a measure sums text:
  files: *semantic
  edits: {models/semantic.yml: ["expr: amount", "expr: note"]}
  changes: [breaking sql_broken sales, values measure_changed sales.paid]

a metric's filter changes:
  files: *semantic
  edits: {models/semantic.yml: ["'web'", "'shop'"]}
  changes: [values metric_changed order_count]

a metric is relabelled and reformatted:
  files: *semantic
  edits: {models/semantic.yml: ["label: Orders", "label: Sales", " = 'web'", "='web'", "expr: amount", "expr: AMOUNT"]}
  changes: []

a dimension goes from under a filter:
  files: *semantic
  edits: {models/semantic.yml: ["name: channel", "name: note"]}
  changes: [breaking sql_broken order_count, safe dimension_added sales.note, unknown dimension_removed sales.channel]

a measure goes from under a metric:
  files: *semantic
  edits: {models/semantic.yml: ["{name: paid, agg: sum, expr: amount}, ", ""]}
  changes: [breaking measure_removed sales.paid]
  breaks: [takings still refers to it]

a semantic model reads another table:
  files: *semantic
  edits: {models/semantic.yml: ["'orders'", "'stg_orders'"]}
  changes: [values semantic_model_changed sales]

# Settings and files.

a column is added to a snapshot that checks all:
  files:
    snapshots/past.yml: "snapshots: [{name: past, relation: \"ref('orders')\", config: {unique_key: order_id, strategy: check, check_cols: all}}]"
  edits: {models/stg_orders.sql: [" note,", " note, 1 as one,"]}
  changes: [values column_added stg_orders.one]

settings name what does not exist:
  edits:
    models/events.sql: ["'incremental'", "'incremental', unique_key='nope'"]
    models/odd.sql: "{{ config(materialized='tabel') }} select 1 as a"
    models/odder.sql: "{{ config(materialized='incremental', incremental_strategy='nope') }} select 1 as a"
  changes: [breaking sql_broken events, breaking sql_broken odd, breaking sql_broken odder, values config_changed events]
  bases: [git, site]

files that are read by their paths change:
  files:
    data/a.csv: "id\n1\n"
    data/b.json: "{}"
    models/more.yml: "sources: [{name: crm, tables: [{name: a, meta: {external_location: \"read_csv('./data/*.csv')\"}}]}]"
    models/a.sql: "select id from {{ source('crm', 'a') }}"
    models/b.sql: "select * from 'data/b.json'"
  edits: {data/a.csv: "key\n1\n", data/b.json: null}
  changes: [unknown file_changed b, unknown file_changed crm.a]

PostgreSQL refuses what DuckDB takes:
  files:
    profiles.yml: "shop: {target: dev, outputs: {dev: {type: postgres, dbname: shop, schema: main}}}"
    models/inner.sql: "select total from (select total from {{ ref('top') }}) as t"
    models/ranked.sql: "select total from {{ ref('top') }}"
  edits:
    models/inner.sql: [" as t", ""]
    models/ranked.sql: ["}}", "}} qualify rank() over (order by total) = 1"]
    models/twice.sql: "select * from {{ ref('top') }} as a cross join {{ ref('revenue') }} as b"
  changes: [unknown sql_changed inner, breaking sql_broken ranked, values filter_changed ranked, breaking sql_broken twice]

a step of building is overridden:
  edits: {macros/views.sql: "{% macro duckdb__create_view_as(relation, sql) %}create view {{ relation }} as select 1{% endmacro %}"}
  changes: [unknown macros_changed shop]

a config changes for another target only:
  edits: {models/top.sql: [select, "{{ config(enabled=target.name != 'prod') }} select"]}
  changes: [unknown branch_changed top]
  bases: [git]

rows come in another order above a model that takes the first:
  files: {models/best.sql: "select total from {{ ref('revenue') }} limit 1"}
  edits: {models/revenue.sql: ["group by customer_id", "group by customer_id order by total desc"], models/top.sql: ["}}", "}} order by 1"]}
  changes: [unknown order_changed revenue]

a new column casts a constant:
  files: {models/m.sql: "with t as (select 'green' as a) select a from t"}
  edits: {models/m.sql: ["select a from", "select a, cast(a as integer) as b, cast(null as date) as c, 'x'::text as d, 1::bigint as e from"]}
  changes: [unknown column_added m.b, safe column_added m.c, safe column_added m.d, safe column_added m.e]
