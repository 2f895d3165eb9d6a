{{ config(materialized="table") }}
pivot {{ ref('fct_sales') }} on shop_id using sum(gross_price) group by sold_at
