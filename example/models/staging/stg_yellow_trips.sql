select
    {{ dbt.concat(["'yellow-'", "cast(trip_number as " ~ dbt.type_string() ~ ")"]) }} as trip_id,
    driver_id,
    pickup_at,
    dropoff_at,
    pickup_zone_id,
    dropoff_zone_id,
    passenger_count,
    cast(distance_m * 0.001 as {{ dbt.type_numeric() }}) as distance_km,
    payment_type_id,
    {{ cents_to_dollars('fare_cents') }} as fare_amount,
    {{ cents_to_dollars('tip_cents') }} as tip_amount,
    {{ cents_to_dollars('airport_fee_cents') }} as airport_fee
from {{ source('meters', 'yellow_trips') }}
