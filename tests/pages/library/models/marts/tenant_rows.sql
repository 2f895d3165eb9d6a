{{ config(materialized='ephemeral') }}
-- {{ env_var('LIBRARY_COMMENT') }}
select member_id, {{ tenant() }} as tenant from {{ ref('stg_members') }} as {{ env_var('LIBRARY_ALIAS') }}
