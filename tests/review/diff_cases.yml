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
