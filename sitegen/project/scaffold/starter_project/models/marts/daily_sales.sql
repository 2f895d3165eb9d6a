select
    ordered_on,
    count(*) as order_count,
    sum(amount) as revenue
from {{ ref('stg_orders') }}
where status <> 'cancelled'
group by ordered_on
