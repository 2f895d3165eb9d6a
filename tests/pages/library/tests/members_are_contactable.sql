select member_id, branch, upper(email) as contact from {{ ref('stg_members') }}
