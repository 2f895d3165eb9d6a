{% macro with_tax(net_price) %}round({{ net_price }} * 1.1, 2){% endmacro %}
