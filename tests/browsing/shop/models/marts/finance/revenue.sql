select sum(total * rate) as revenue from {{ ref('orders') }}, raw.rates
