{% set found = run_query("select min(full_name) from " ~ ref('stg_members')) %}
select '{{ found[0][0] if execute }}' as full_name
