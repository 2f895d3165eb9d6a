sources:
  - name: pos_raw
    description: 매장 계산대에서 매시간 적재합니다.
    schema: pos_raw
    config:
      loaded_at_field: sold_at
      freshness: {warn_after: {count: 12, period: hour}, error_after: {count: 2, period: day}}
    tables: [{name: raw_sales}, {name: raw_refunds}, {name: raw_tips}]

models:
  - name: stg_sales
    columns:
      - {name: guest_mail, description: お客様のメールアドレスです。, config: {meta: {contains_pii: true}}}
  - name: fct_sales
    description: 판매 한 건이 한 행입니다. **순매출(純売上)**은 부가세를 뺀 금액입니다.
    config: {meta: {owner: 재무팀}}
    columns:
      - {name: sale_id, description: 판매 번호, data_tests: [not_null]}
      - {name: gross_price, data_type: date}
      - name: shop_id
        data_tests:
          - relationships: {arguments: {to: ref('tea_shops'), field: shop_id}}
          - unique: {config: {severity: warn}}
      - {name: long_gone}
  - name: shop_totals
    description: "- [x] 매장별 합계 ![](no_such.png)"
    columns:
      - name: shop_name
        data_tests: [{accepted_values: {arguments: {values: [성수점]}}}]

exposures:
  - name: sales_board
    label: 매출 대시보드
    type: dashboard
    url: https://example.com/
    owner: {name: 재무팀, email: tea_team@example.com}
    depends_on: [ref('shop_totals'), metric('weekly_sales')]

semantic_models:
  - name: all_sales
    model: ref('fct_sales')
    defaults: {agg_time_dimension: sold_at}
    entities: [{name: sale_id, type: primary}]
    dimensions: [{name: sold_at, type: time, type_params: {time_granularity: day}}]
    measures: [{name: gross_sales, agg: sum, expr: gross_price}]

metrics:
  - {name: gross_sales, label: 총매출, type: simple, type_params: {measure: gross_sales}}
  - name: weekly_sales
    label: 週間売上
    type: cumulative
    type_params: {measure: gross_sales, cumulative_type_params: {window: 7 days, period_agg: last}}
  - name: sales_growth
    label: 매출 증감
    type: derived
    type_params:
      expr: gross_sales - last_month
      metrics: [gross_sales, {name: gross_sales, alias: last_month, offset_window: 1 month}]

saved_queries:
  - {name: sales_query, query_params: {metrics: [gross_sales]}}
