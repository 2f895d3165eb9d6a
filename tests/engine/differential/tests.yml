files:
  dbt_project.yml: "name: shop\nprofile: shop\nvars: {least: 2}\ndata_tests: {shop: {soft: {+severity: warn}}}"
  models/a.sql: "select * from (values (1, 'x', 5), (1, 'y', 6), (2, null, 7), (2, 'z', -1), (3, 'z', -2)) t(id, \"Kind Of\", n)"
  models/b.sql: select 1 as id
  models/under_a.sql: select * from {{ ref('a') }}
  models/under_b.sql: select * from {{ ref('b') }}
  models/c.sql: select 9 as id
  models/under_c.sql: select * from {{ ref('c') }}
  models/under_both.sql: select * from {{ ref('under_c') }} join {{ ref('under_b') }} using (id)
  models/doubled.sql: select id * {{ var('least') }} as id, {{ label() }} as label from {{ ref('b') }}
  models/wrong.sql: select id from {{ ref('b') }}
  models/typed.sql: select 1 as id, 'a' as name
  models/mistyped.sql: select 1.5 as id
  models/breaks_check.sql: select -1 as id
  macros/label.sql: "{% macro label() %}'real'{% endmacro %}"
  tests/soft/negative.sql: select * from {{ ref('a') }} where n < 0
  tests/fixtures/ids.csv: "id\n4\n"
  tests/generic/at_least.sql: |
    {% test at_least(model, column_name, bound=0) %}
    {{ config(fail_calc='coalesce(sum(-' ~ column_name ~ '), 0)') }}
    select * from {{ model }} where {{ column_name }} < {{ bound }}
    {% endtest %}
  models/s.yml: |
    models:
      - name: a
        data_tests:
          - unique: {arguments: {column_name: "id || '-' || n"}}
        columns:
          - name: id
            tests:
              - unique
              - unique: {name: limited, config: {limit: 1, store_failures_as: view}}
              - unique: {name: filtered, config: {where: "id > {{ var('least') }} - {{ env_var('UNSET_HERE', 0) }}"}}
              - unique: {name: tolerated, config: {error_if: "> 5", warn_if: "> 1"}}
              - unique: {name: ignored, config: {error_if: "> 5", warn_if: "> 2", store_failures: false}}
              - accepted_values: {values: [1, 2], quote: false}
          - name: Kind Of
            quote: true
            data_tests:
              - not_null: {severity: warn}
              - accepted_values: {arguments: {values: [x, y, a_rather_long_value, another_rather_long_value]}}
          - {name: n, data_tests: [{at_least: {arguments: {bound: "{{ 0 + var('least') }}"}}}]}
      - name: c
        columns: [{name: id, data_tests: [{relationships: {arguments: {to: "ref('b')", field: id}}}]}]
      - name: typed
        config: {materialized: table, contract: {enforced: true}}
        constraints: [{type: primary_key, columns: [id]}]
        columns: [{name: name, data_type: string, constraints: [{type: not_null}]}, {name: id, data_type: int}]
      - name: mistyped
        config: {contract: {enforced: true}}
        columns: [{name: id, data_type: int}]
      - name: breaks_check
        config: {materialized: table, contract: {enforced: true}}
        columns: [{name: id, data_type: int, constraints: [{type: check, expression: id > 0}]}]
    unit_tests:
      - name: overridden
        model: doubled
        overrides: {vars: {least: 3}, macros: {label: "'made up'"}}
        given: [{input: "ref('b')", format: csv, fixture: ids}]
        expect: {format: csv, rows: "id,label\n12,made up\n"}
      - name: in_sql
        model: doubled
        given: [{input: "ref('b')", format: sql, rows: select 5 as id}]
        expect: {format: sql, rows: "select 10 as id, 'real' as label"}
      - name: mismatch
        model: wrong
        given: [{input: "ref('b')", rows: [{id: 1}, {id: 1}]}]
        expect: {rows: [{id: 1}]}
steps:
  - {run: build, exit: 1}
  - {run: test --store-failures --select a, exit: 1}
  - {run: test --warn-error --select negative, exit: 1}
