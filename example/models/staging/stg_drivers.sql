select
    id as driver_id,
    name as driver_name,
    lower(email) as email,
    licence as service,
    status,
    licensed_on
from {{ source('fleet', 'drivers') }}
