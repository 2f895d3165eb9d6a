sources:
  - name: meters
    description: What the cabs' meters upload after each ride. The two fleets use different makes.
    schema: "{{ target.schema }}_raw"
    loader: Meter gateway
    config:
      loaded_at_field: loaded_at
      freshness:
        warn_after: {count: 6, period: hour}
        error_after: {count: 24, period: hour}
      meta:
        owner: Data Platform
    tables:
      - name: yellow_trips
        description: One row for each yellow cab ride.
        columns:
          - name: trip_number
            description: Counts up within the yellow fleet.
            data_tests: [unique, not_null]
          - name: driver_id
            description: Who was signed in to the meter.
            data_tests:
              - relationships:
                  arguments:
                    to: source('fleet', 'drivers')
                    field: id
          - name: pickup_at
            description: When the meter was started, in local time.
          - name: dropoff_at
            description: When the meter was stopped, in local time.
          - name: passenger_count
            description: Typed in by the driver.
          - name: fare_cents
            description: The metered fare for time and distance.
          - name: tip_cents
            description: Card tips only.
          - name: airport_fee_cents
            description: Charged on pickups at an airport.

      - name: green_trips
        description: One row for each green cab ride, and for each test of a meter in the workshop.
        columns:
          - name: ride_no
            description: Counts up within the green fleet.
            data_tests: [unique, not_null]
          - name: riders
            description: Typed in by the driver, who sometimes leaves it at zero.
          - name: fare_cents
            description: The metered fare for time and distance.
          - name: tip_cents
            description: Card tips only. Empty when there was none.
          - name: meter_mode
            description: "`live` on the street, `test` in the workshop."

  - name: fleet
    description: The licensing office's records, exported every night.
    schema: "{{ target.schema }}_raw"
    loader: Nightly export
    config:
      meta:
        owner: Fleet Operations
    tables:
      - name: drivers
        description: The register of licensed drivers. Its export stopped nine days ago.
        config:
          loaded_at_field: loaded_at
          freshness:
            warn_after: {count: 2, period: day}
            error_after: {count: 7, period: day}
        columns:
          - name: id
            description: The licence number.
            data_tests: [unique, not_null]
          - name: name
            description: The driver's legal name.
            config:
              tags: [pii]
          - name: email
            description: Where statements are sent.
            config:
              tags: [pii]
          - name: status
            description: Whether the licence is `active` or `suspended`.
