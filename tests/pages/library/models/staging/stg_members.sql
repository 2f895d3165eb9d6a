-- depends_on: {{ ref('raw_members') }}
select id as member_id, full_name, email, branch from {{ source('desk', 'members') }}
