select count(*) from {{ ref('fines') }}
