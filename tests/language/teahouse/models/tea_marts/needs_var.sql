select {{ var('no_such') }} as one_value from {{ ref('shop_totals') }}
