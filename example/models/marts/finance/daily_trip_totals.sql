{{ config(materialized='incremental', unique_key=['pickup_date', 'service']) }}

select
    pickup_date,
    service,
    count(*) as trip_count,
    sum(passenger_count) as passenger_count,
    sum(case when is_paid then total_amount else 0 end) as revenue
from {{ ref('fct_trips') }}
{% if is_incremental() -%}
-- The last day is counted again, since it may have been partial.
where pickup_date >= (select max(pickup_date) from {{ this }})
{% endif -%}
group by pickup_date, service
