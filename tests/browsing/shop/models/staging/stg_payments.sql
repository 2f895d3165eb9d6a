select order_id, {{ dollars('cents') }} as amount from {{ source('raw', 'payments') }}
