models:
  - name: monthly_zone_revenue
    description: '{{ doc("monthly_zone_revenue") }}'
    columns:
      - name: revenue_month
        description: The first day of the month.
        data_tests: [not_null]
      - name: zone_id
        description: The pickup zone.
        data_tests:
          - relationships:
              arguments:
                to: ref('dim_zones')
                field: zone_id
      - name: service
        description: The fleet, `green` or `yellow`.
      - name: trip_count
        description: How many paid trips began here.
      - name: fares
        description: Fares for time and distance, in dollars.
      - name: tips
        description: Card tips, in dollars.
      - name: revenue
        description: Fares, tips and airport fees, in dollars.
        data_tests: [not_null]
      - name: revenue_rank
        description: 1 for the month's best zone and service.

  - name: daily_trip_totals
    description: Trips and revenue by day and service. Each run adds only the new days.
    columns:
      - name: pickup_date
        description: The day that the rides began.
        data_tests: [not_null]
      - name: service
        description: The fleet, `green` or `yellow`.
      - name: trip_count
        description: All trips, paid or not.
      - name: passenger_count
        description: How many people rode.
      - name: revenue
        description: What paid trips brought in, in dollars.

  - name: driver_payouts
    description: What each active driver earned in a month. Suspended drivers' earnings are held back.
    columns:
      - name: payout_month
        description: The first day of the month.
      - name: driver_id
        description: The licence number.
        data_tests:
          - relationships:
              arguments:
                to: ref('dim_drivers')
                field: driver_id
      - name: trip_count
        description: How many paid trips the driver made.
      - name: payout
        description: The driver's share of the fares plus all tips, in dollars.
        data_tests: [not_null]
