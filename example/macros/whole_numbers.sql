{% macro whole_numbers(count) -%}
    {%- set digits -%}
        (select 0 as d{% for digit in range(1, 10) %} union all select {{ digit }}{% endfor %})
    {%- endset -%}
    {%- set places = range(count | string | length) -%}
    select n from (
        select {% for place in places %}{{ 10 ** place }} * p{{ place }}.d{{ " + " if not loop.last }}{% endfor %} as n
        {%- for place in places %}
        {{ "from" if loop.first else "cross join" }} {{ digits }} as p{{ place }}
        {%- endfor %}
    ) as candidates
    where n < {{ count }}
{%- endmacro %}
