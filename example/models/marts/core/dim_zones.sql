select
    zone_id,
    zone_name,
    borough,
    lower(service_area) as service_area,
    service_area = 'Airport' as is_airport
from {{ ref('taxi_zones') }}
