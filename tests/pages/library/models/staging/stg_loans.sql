-- depends_on: {{ ref('raw_loans') }}
select id as loan_id, member_id, state, {{ dollars('fine_cents') }} as fine
from {{ source('desk', 'loans') }}
