select
    dates.month_start as payout_month,
    drivers.driver_id,
    drivers.email as statement_email,
    count(*) as trip_count,
    round(sum(trips.fare_amount * {{ var('driver_share') }} + trips.tip_amount), 2) as payout
from {{ ref('fct_trips') }} as trips
inner join {{ ref('dim_drivers') }} as drivers on trips.driver_id = drivers.driver_id
inner join {{ ref('dim_dates') }} as dates on trips.pickup_date = dates.date_day
where trips.is_paid and drivers.is_active
group by 1, 2, 3
