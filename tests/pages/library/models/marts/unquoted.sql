select {{ env_var('LIBRARY_ALIAS') }} from {{ ref('stg_members') }}
