{{ config(materialized='ephemeral') }}
select member_id, 'LEAKinlined' as grade from {{ ref('payroll') }}
