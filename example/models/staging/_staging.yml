models:
  - name: stg_yellow_trips
    description: Yellow cab rides, in dollars and kilometres.
    columns: &trip_columns
      - name: trip_id
        description: '{{ doc("trip_id") }}'
        data_tests: [unique, not_null]
      - name: driver_id
        description: Who drove.
      - name: pickup_at
        description: When the ride began, in local time.
        data_tests: [not_null]
      - name: dropoff_at
        description: When the ride ended, in local time.
      - name: pickup_zone_id
        description: The zone where the ride began.
      - name: dropoff_zone_id
        description: The zone where the ride ended.
      - name: passenger_count
        description: How many people rode, as the driver typed it in.
      - name: distance_km
        description: The metered distance.
      - name: payment_type_id
        description: The meter's code for how the passenger paid.
      - name: fare_amount
        description: The fare for time and distance, in dollars.
      - name: tip_amount
        description: The card tip, in dollars.
      - name: airport_fee
        description: The airport's pickup fee, in dollars. Green cabs never charge it.

  - name: stg_green_trips
    description: Green cab rides under the same names as the yellow ones, without the workshop's meter tests.
    columns: *trip_columns

  - name: stg_drivers
    description: The driver register, with tidy names.
    columns:
      - name: driver_id
        description: The licence number.
        data_tests: [unique, not_null]
      - name: driver_name
        description: The driver's legal name.
        config:
          tags: [pii]
      - name: email
        description: Where statements are sent, in lower case.
        config:
          tags: [pii]
      - name: service
        description: The fleet that the licence is for.
      - name: status
        description: Whether the driver may work.
        data_tests:
          - accepted_values:
              arguments:
                values: [active, suspended]
      - name: licensed_on
        description: The day that the licence was first issued.
