files:
  dbt_project.yml: |
    name: shop
    version: '1.0'
    profile: shop
    vars: {floor: 0, greeting: "{{ target.name }}!"}
    on-run-start:
      - create schema if not exists landing
      - create or replace table landing.orders_raw as select range as id, range % 2 as person_id, timestamp '2024-01-01' as loaded_at from range(4)
    on-run-end: "create or replace table outcome as select '{{ schemas | sort | join(' ') }}' as schemas, {{ results | selectattr('status', 'eq', 'success') | list | length }} as built"
    models:
      shop:
        +tags: [all]
        staging: {materialized: view, +tags: daily, +schema: staging}
        marts: {+materialized: table, +persist_docs: {relation: true, columns: true}}
  selectors.yml: |
    selectors:
      - name: nightly
        definition:
          union:
            - {method: tag, value: daily, children: true, children_depth: 1}
            - intersection: ["path:models/marts", "config.materialized:table"]
            - exclude: [{method: fqn, value: people}]
  seeds/regions.csv: "id,name,opened,share,open\n1,North,2024-01-31,0.5,true\n2,,2024-02-01,1,FALSE\n"
  analyses/look.sql: select * from {{ ref('orders') }}
  models/docs.md: "{% docs id %}The row's `key`.{% enddocs %}"
  models/staging/stg_orders.sql: select * from {{ source('landing', 'orders') }} where id >= {{ var('floor') }}
  models/staging/light.sql: "{{ config(materialized='ephemeral') }} with o as (select * from {{ ref('stg_orders') }}) select * from o"
  models/staging/off.sql: "{{ config(enabled=false) }} select 1 as id"
  models/marts/orders.sql: "{{ config(alias='fct_orders') }} select id, person_id, '{{ var('greeting') }}' as greeting from {{ ref('light') }}"
  models/marts/people_v1.sql: select 0 as id
  models/marts/people.sql: select range as id, 'x' as name from range(2)
  models/marts/both.sql: select a.id from {{ ref('people', v=1) }} as a join {{ ref('people') }} using (id) join {{ ref('orders') }} using (id)
  models/marts/spine.sql: select date '2024-01-01' as day
  tests/no_negative_ids.sql: "{{ config(tags='slow') }} select * from {{ ref('orders') }} where id < 0"
  models/properties.yml: |
    groups: [{name: finance, owner: {email: finance@example.com}}]
    sources:
      - name: landing
        config: {loaded_at_field: loaded_at, freshness: {warn_after: {count: 1, period: day}}, tags: [raw]}
        tables:
          - {name: orders, identifier: orders_raw, columns: [{name: id, data_tests: [unique]}]}
    models:
      - name: "off"
        columns: [{name: id, data_tests: [unique]}]
      - name: spine
        time_spine: {standard_granularity_column: day}
        columns: [{name: day, granularity: day}]
      - name: orders
        description: One row for each order.
        config: {group: finance, access: public}
        columns:
          - {name: id, description: "{{ doc('id') }}", data_tests: [unique, not_null]}
          - name: person_id
            data_tests:
              - relationships: {arguments: {to: "ref('people')", field: id}}
              - relationships: {arguments: {to: "source('landing', 'orders')", field: id}}
      - name: people
        latest_version: 2
        columns: [{name: id, data_tests: [not_null]}, {name: name, data_tests: [not_null]}]
        versions:
          - {v: 1, columns: [{include: all, exclude: [name]}]}
          - v: 2
    unit_tests:
      - name: keeps_rows
        model: stg_orders
        given: [{input: "source('landing', 'orders')", rows: [{id: 1}, {id: -1}]}]
        expect: {rows: [{id: 1}]}
    exposures:
      - {name: board, type: dashboard, owner: {name: Sales}, depends_on: ["ref('both')", "metric('order_count')"]}
    semantic_models:
      - name: orders
        model: ref('orders')
        defaults: {agg_time_dimension: ordered_on}
        entities: [{name: order_key, type: primary, expr: id}]
        dimensions: [{name: ordered_on, type: time, type_params: {time_granularity: day}}]
        measures: [{name: rows_seen, agg: sum, expr: 1}]
    metrics:
      - {name: order_count, label: Orders, type: simple, type_params: {measure: rows_seen}}
      - {name: doubled, label: Doubled, type: derived, type_params: {expr: order_count * 2, metrics: [order_count]}}
      - {name: weekly, label: Weekly, type: cumulative, type_params: {measure: rows_seen, cumulative_type_params: {window: 7 days}}}
steps:
  - run: build
  - run: run --empty --select orders
selections:
  - ""
  - -s +orders
  - -s stg_orders+
  - -s 1+both
  - -s stg_orders+2
  - -s @light
  - -s staging.*
  - -s shop.marts --exclude people
  - -s regions people.v1
  - -s people_v2 *_orders
  - -s tag:daily,config.materialized:view
  - -s tag:slow tag:raw
  - -s path:models/marts
  - -s models/staging/light.sql both.sql
  - -s source:landing+1
  - -s source:shop.landing.orders
  - -s +exposure:board
  - -s metric:order_count+ semantic_model:orders
  - -s group:finance access:public
  - -s version:old
  - -s version:latest,package:this
  - -s test_type:singular test_type:unit
  - -s test_name:relationships
  - -s resource_type:seed file:spine
  - -s orders --indirect-selection cautious
  - -s orders --indirect-selection buildable
  - -s orders people --indirect-selection cautious
  - -s orders --indirect-selection empty
  - --selector nightly
  - --resource-type analysis source
  - --exclude-resource-type test --output name
  - -s people --output path
