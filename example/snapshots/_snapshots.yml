snapshots:
  - name: driver_status_history
    description: Every licence status that a driver has had, and when it applied.
    relation: ref('stg_drivers')
    config:
      unique_key: driver_id
      strategy: check
      check_cols: [status, service]
      group: platform
    columns:
      - name: driver_id
        description: The driver. It repeats once for each change.
        data_tests: [not_null]
      - name: dbt_valid_from
        description: When the change was first seen.
      - name: dbt_valid_to
        description: When the next change was seen. Empty on the current row.
