select shop_name, sum(gross_price) as shop_total from {{ ref('fct_sales') }} group by 1 order by 2
