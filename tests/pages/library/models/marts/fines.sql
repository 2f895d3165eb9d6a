select member_id, sum(fine) as total, count(*) as loans
from {{ ref('stg_loans') }}
where state <> 'out'
group by member_id
