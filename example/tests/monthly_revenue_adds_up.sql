-- Grouping by zone and month must neither lose nor repeat a cent.
with by_trip as (
    select sum(total_amount) as revenue from {{ ref('fct_trips') }} where is_paid
),

by_month as (
    select sum(revenue) as revenue from {{ ref('monthly_zone_revenue') }}
)

select by_trip.revenue as trip_revenue, by_month.revenue as monthly_revenue
from by_trip
cross join by_month
where abs(by_trip.revenue - by_month.revenue) >= 0.005
