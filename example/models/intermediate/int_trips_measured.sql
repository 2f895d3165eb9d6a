{{ config(materialized='ephemeral') }}

select
    *,
    {{ dbt.datediff('pickup_at', 'dropoff_at', 'minute') }} as duration_minutes,
    fare_amount + tip_amount + airport_fee as total_amount
from {{ ref('int_trips_unioned') }}
