select id as order_id, customer_id, status, channel, spare from {{ source('raw', 'orders') }}
