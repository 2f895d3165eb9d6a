semantic_models:
  - name: trips
    description: Rides, for slicing by day and service.
    model: ref('fct_trips')
    defaults:
      agg_time_dimension: pickup_date
    entities:
      - name: trip
        type: primary
        expr: trip_id
    dimensions:
      - name: pickup_date
        type: time
        type_params:
          time_granularity: day
      - name: service
        type: categorical
    measures:
      - name: paid_amount
        agg: sum
        expr: case when is_paid then total_amount else 0 end
      - name: rides
        agg: count
        expr: trip_id

metrics:
  - name: revenue
    label: Revenue
    description: What paid trips brought in, in dollars.
    type: simple
    type_params:
      measure: paid_amount

  - name: trip_count
    label: Trips
    description: All rides, paid or not.
    type: simple
    type_params:
      measure: rides

  - name: revenue_per_trip
    label: Revenue per trip
    description: Revenue divided by trips. Disputed trips pull it down.
    type: ratio
    type_params:
      numerator: revenue
      denominator: trip_count
