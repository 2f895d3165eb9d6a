models:
  - name: int_trips_unioned
    description: Both fleets' rides in one list.
    columns:
      - name: service
        description: The fleet, `green` or `yellow`.
      - name: trip_id
        description: '{{ doc("trip_id") }}'
        data_tests: [unique]

  - name: int_trips_measured
    description: Each ride with its duration and its total charge.
    columns:
      - name: duration_minutes
        description: Minutes from pickup to dropoff.
      - name: total_amount
        description: '{{ doc("total_amount") }}'
