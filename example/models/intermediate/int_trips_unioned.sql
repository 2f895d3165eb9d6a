{% for service in ['green', 'yellow'] -%}

select
    cast('{{ service }}' as {{ dbt.type_string() }}) as service,
    trips.*
from {{ ref('stg_' ~ service ~ '_trips') }} as trips

{% if not loop.last %}union all

{% endif %}
{%- endfor %}
