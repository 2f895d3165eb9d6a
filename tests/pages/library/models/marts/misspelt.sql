select favourite_author from {{ ref('stg_members') }}
