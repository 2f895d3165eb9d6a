with monthly as (
    select
        cast({{ dbt.date_trunc('month', 'pickup_date') }} as date) as revenue_month,
        pickup_zone_id as zone_id,
        service,
        count(*) as trip_count,
        sum(fare_amount) as fares,
        sum(tip_amount) as tips,
        sum(total_amount) as revenue
    from {{ ref('fct_trips') }}
    where is_paid
    group by 1, 2, 3
)

select
    monthly.*,
    zones.zone_name,
    zones.borough,
    rank() over (partition by monthly.revenue_month order by monthly.revenue desc) as revenue_rank
from monthly
inner join {{ ref('dim_zones') }} as zones on monthly.zone_id = zones.zone_id
