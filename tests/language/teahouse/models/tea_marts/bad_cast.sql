{{ config(materialized="table") }}
select shop_name::int as shop_number from {{ ref('tea_shops') }}
