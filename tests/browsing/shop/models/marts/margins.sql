select channel as secret_margin from {{ ref('stg_orders') }}
