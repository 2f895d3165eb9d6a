models:
  - name: fct_trips
    description: |
      One row for each ride, green or yellow. **Start here** for any question about trips.

      Rides under a minute or over three hours are left out: those are meters left running.
    config:
      meta:
        grain: one row per ride
    columns:
      - name: trip_id
        description: '{{ doc("trip_id") }}'
        data_tests: [unique, not_null]
      - name: service
        description: The fleet, `green` or `yellow`.
        data_tests:
          - accepted_values:
              arguments:
                values: [green, yellow]
      - name: driver_id
        description: Who drove.
        data_tests:
          - relationships:
              arguments:
                to: ref('dim_drivers')
                field: driver_id
      - name: pickup_at
        description: When the ride began, in local time.
      - name: pickup_date
        description: The day that the ride began.
        data_tests:
          - relationships:
              arguments:
                to: ref('dim_dates')
                field: date_day
      - name: pickup_zone_id
        description: The zone where the ride began.
        data_tests:
          - relationships:
              arguments:
                to: ref('dim_zones')
                field: zone_id
      - name: dropoff_zone_id
        description: The zone where the ride ended.
        data_tests:
          - relationships:
              arguments:
                to: ref('dim_zones')
                field: zone_id
      - name: is_airport_trip
        description: Whether the ride began or ended at an airport.
      - name: passenger_count
        description: How many people rode. A few green cab drivers leave it at zero.
        data_tests:
          - within_range:
              name: trips_carry_passengers
              arguments:
                lowest: 1
                highest: 6
              config:
                severity: warn
      - name: distance_km
        description: The metered distance.
      - name: duration_minutes
        description: Minutes from pickup to dropoff.
      - name: payment_type
        description: How the passenger paid.
      - name: is_paid
        description: Whether the money arrived. Only paid trips count as revenue.
        data_tests: [not_null]
      - name: fare_amount
        description: The fare for time and distance, in dollars.
      - name: tip_amount
        description: The card tip, in dollars.
      - name: total_amount
        description: '{{ doc("total_amount") }}'
        data_tests:
          - within_range:
              arguments:
                lowest: 0
                highest: 500
              config:
                where: is_paid

  - name: dim_zones
    description: '{{ doc("dim_zones") }}'
    columns:
      - name: zone_id
        description: The number that meters report.
        data_tests: [unique, not_null]
      - name: zone_name
        description: The name printed on receipts.
      - name: borough
        description: The borough that the zone lies in.
      - name: service_area
        description: "Which cabs may be hailed here: `yellow`, `green` or `airport`."
      - name: is_airport
        description: Whether the zone is an airport.

  - name: dim_drivers
    description: One row for each licensed driver. It holds personal data.
    columns:
      - name: driver_id
        description: The licence number.
        data_tests: [unique, not_null]
      - name: driver_name
        description: The driver's legal name.
        config:
          tags: [pii]
      - name: email
        description: Where statements are sent.
        config:
          tags: [pii]
        data_tests: [unique]
      - name: service
        description: The fleet that the licence is for.
      - name: is_active
        description: False while the licence is suspended.
      - name: licensed_on
        description: The day that the licence was first issued.

  - name: dim_dates
    description: One row for each day of 2025. Metrics use it to fill in days with no trips.
    time_spine:
      standard_granularity_column: date_day
    columns:
      - name: date_day
        description: The day.
        granularity: day
        data_tests: [unique]
      - name: month_start
        description: The first day of its month.
