{{ config(materialized="table", tags=["daily_run"]) }}
select sale_id, shop_id, shop_name, guest_mail, {{ with_tax("net_price") }} as gross_price, sold_at
from {{ ref("stg_sales") }} join {{ ref("tea_shops") }} using (shop_id)
