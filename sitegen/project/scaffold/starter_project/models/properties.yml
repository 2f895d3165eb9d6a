seeds:
  - name: raw_orders
    description: A few made-up orders. Replace them with a source of your own.

models:
  - name: stg_orders
    description: One row for each order, with tidy names and units.
    columns:
      - name: order_id
        description: The order's number.
        data_tests: [unique, not_null]
      - name: ordered_on
        description: The day that the order was placed.
      - name: status
        description: How far the order has come.
        data_tests:
          - accepted_values:
              arguments:
                values: [placed, delivered, cancelled]
      - name: amount
        description: What the order cost, in dollars.

  - name: daily_sales
    description: Orders and revenue for each day, without cancelled orders.
    columns:
      - name: ordered_on
        data_tests: [unique]
      - name: order_count
        description: How many orders were placed.
      - name: revenue
        description: What they came to, in dollars.
