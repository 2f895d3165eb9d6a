sources:
  - name: desk
    schema: main
    tables:
      - name: loans
        identifier: raw_loans
        description: Every loan, from the front desk.
        config:
          loaded_at_field: loaded_at
          freshness: {warn_after: {count: 1, period: day}, error_after: {count: 7, period: day}}
      - name: members
        identifier: raw_members
models:
  - name: stg_members
    columns:
      - {name: member_id, description: The number on the card., data_tests: [unique]}
      - {name: full_name, config: {meta: {pii: true}}}
      - name: email
        config: {tags: [pii]}
        data_tests: [unique]
  - name: stg_loans
    description: |
      책이 **지금** 어디에 있는지 보여 주는 대출 기록입니다. 한 행이 대출 한 건이며, 반납된 뒤에도 지우지 않습니다.
    columns:
      - name: loan_id
        description: 貸出ごとに振られる番号です。返却後も変わりません。同じ本を再び借りた場合には、新しい番号になります。
        data_tests: [unique, not_null]
      - name: member_id
        data_tests:
          - relationships: {arguments: {to: "ref('stg_members')", field: member_id}}
      - name: state
        data_tests:
          - accepted_values: {arguments: {values: [out, returned]}, config: {severity: warn}}
