name: shop
version: "1.0"
profile: shop
on-run-start:
  - >
    create schema if not exists raw;
    create or replace table raw.orders as
      select range as id, range % 2 as customer_id, 'paid' as status, 'web' as channel, 1 as spare from range(4);
    create or replace table raw.payments as select range as order_id, range * 100 as cents from range(4);
    create or replace table raw.customers as select range as id, 'x' as name from range(2);
    create or replace table raw.rates as select 1.1 as rate;
models:
  shop:
    staging: {+tags: hourly}
    marts: {+materialized: table}
