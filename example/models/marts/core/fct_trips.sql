with trips as (
    select * from {{ ref('int_trips_measured') }}
),

zones as (
    select * from {{ ref('dim_zones') }}
)

select
    trips.trip_id,
    trips.service,
    trips.driver_id,
    trips.pickup_at,
    cast(trips.pickup_at as date) as pickup_date,
    trips.pickup_zone_id,
    trips.dropoff_zone_id,
    pickup.is_airport or dropoff.is_airport as is_airport_trip,
    trips.passenger_count,
    trips.distance_km,
    trips.duration_minutes,
    payments.payment_type,
    payments.is_paid,
    trips.fare_amount,
    trips.tip_amount,
    trips.total_amount
from trips
inner join zones as pickup on trips.pickup_zone_id = pickup.zone_id
inner join zones as dropoff on trips.dropoff_zone_id = dropoff.zone_id
left join {{ ref('payment_types') }} as payments on trips.payment_type_id = payments.payment_type_id
where trips.duration_minutes between 1 and {{ var('longest_trip_minutes') }}
