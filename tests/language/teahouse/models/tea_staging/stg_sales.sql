select sale_id, shop_id, guest_mail, net_price, sold_at from {{ source('pos_raw', 'raw_sales') }} where net_price > 0
