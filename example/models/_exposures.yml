exposures:
  - name: revenue_dashboard
    label: Revenue dashboard
    type: dashboard
    maturity: high
    url: https://bi.example.com/dashboards/revenue
    description: Revenue by zone and by day, read at the monthly finance review.
    owner:
      name: Finance Analytics
      email: finance-analytics@example.com
    depends_on:
      - ref('monthly_zone_revenue')
      - ref('daily_trip_totals')
      - metric('revenue_per_trip')

  - name: driver_statements
    label: Driver statements
    type: application
    maturity: medium
    url: https://drivers.example.com/statements
    description: Emails each active driver a statement of the month's earnings.
    owner:
      name: Fleet Operations
      email: fleet-operations@example.com
    depends_on:
      - ref('driver_payouts')
