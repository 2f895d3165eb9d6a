select cast(full_name as integer) as card from {{ ref('stg_members') }}
