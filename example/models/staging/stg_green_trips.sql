select
    {{ dbt.concat(["'green-'", "cast(ride_no as " ~ dbt.type_string() ~ ")"]) }} as trip_id,
    driver_no as driver_id,
    meter_on as pickup_at,
    meter_off as dropoff_at,
    from_zone as pickup_zone_id,
    to_zone as dropoff_zone_id,
    riders as passenger_count,
    cast(metres * 0.001 as {{ dbt.type_numeric() }}) as distance_km,
    paid_by as payment_type_id,
    {{ cents_to_dollars('fare_cents') }} as fare_amount,
    {{ cents_to_dollars('coalesce(tip_cents, 0)') }} as tip_amount,
    cast(0 as {{ dbt.type_numeric() }}) as airport_fee
from {{ source('meters', 'green_trips') }}
where meter_mode = 'live'
