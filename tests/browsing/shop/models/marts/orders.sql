select o.order_id, o.customer_id, sum(p.amount) as total
from {{ ref('stg_orders') }} as o
join {{ ref('stg_payments') }} as p on p.order_id = o.order_id
where o.status = 'paid'
group by 1, 2
