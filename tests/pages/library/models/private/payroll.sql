select member_id, 'LEAKhiddensql' as LEAKhiddencolumn, branch as home from {{ ref('stg_members') }}
