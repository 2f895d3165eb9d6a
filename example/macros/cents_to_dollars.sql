{% macro cents_to_dollars(cents) -%}
    cast({{ cents }} * 0.01 as {{ dbt.type_numeric() }})
{%- endmacro %}
