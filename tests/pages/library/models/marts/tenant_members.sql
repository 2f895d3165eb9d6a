select * from {{ ref('tenant_rows') }}
