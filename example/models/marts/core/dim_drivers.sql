select
    driver_id,
    driver_name,
    email,
    service,
    status = 'active' as is_active,
    licensed_on
from {{ ref('stg_drivers') }}
