models:
  - name: fines
    description: |
      # What members owe
      Charges are:
      - late fees
        - by the day
      - [x] lost books

      | State | Counts |
      |---|--:|
      | out | no |

      ```sql
      select total from fines
      ```
      #### Elsewhere
      See [the loans](#!/model/model.library.stg_loans#state), [the top](#what-members-owe),
      [nowhere](missing.md) and https://example.com/fees.

      ![The desk](assets/desk.svg) ![A tracker](https://tracker.example.com/pixel.png)
    config: {tags: [finance], meta: {owner: Front desk, reviewed: 2024-05-01}}
    columns:
      - {name: MEMBER_ID, data_type: int, data_tests: [not_null]}
      - {name: total, data_type: date, description: In dollars.}
      - {name: waived, description: Dropped long ago.}
  - name: tenant_members
    description: "For {{ env_var('LIBRARY_YAML') }}"
    config:
      meta: {token: "{{ env_var('LIBRARY_YAML') }}", kept: in plain sight}
    columns:
      - name: tenant
        description: "{{ env_var('LIBRARY_YAML') }}"
        data_tests:
          - accepted_values: {arguments: {values: ["{{ env_var('LIBRARY_MACRO') }}"]}}
          - not_null: {config: {where: "tenant <> '{{ env_var('LIBRARY_YAML') }}'"}}
  - name: after_broken
    columns: [{name: card, data_tests: [not_null]}]
  - name: staff
    columns:
      - name: grade
        data_tests:
          - relationships: {arguments: {to: "ref('payroll')", field: LEAKhiddencolumn}}
exposures:
  - name: fines_report
    label: Fines report
    type: dashboard
    url: "javascript:window.ran=1"
    owner: {name: Front desk, email: desk@example.com}
    depends_on: ["ref('fines')"]
