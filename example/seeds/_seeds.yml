seeds:
  - name: taxi_zones
    description: The twelve zones that the city is divided into. Meters report a zone, never an address.
    columns:
      - name: zone_id
        description: The number that meters report.
        data_tests: [unique, not_null]
      - name: zone_name
        description: The name printed on receipts.
      - name: borough
        description: The borough that the zone lies in.
      - name: service_area
        description: Which cabs may be hailed here.
        data_tests:
          - accepted_values:
              arguments:
                values: [Yellow, Green, Airport]

  - name: payment_types
    description: The meters' payment codes.
    columns:
      - name: payment_type_id
        description: The code that meters report.
        data_tests: [unique, not_null]
      - name: payment_type
        description: How the passenger paid.
      - name: is_paid
        description: Whether the money arrived. Only paid trips count as revenue.
