select card from {{ ref('broken') }}
