{% macro dollars(cents) %}round({{ cents }} / 100.0, 2){% endmacro %}

{% macro tenant() %}'{{ env_var("LIBRARY_MACRO") }}'{% endmacro %}

{% macro internal() %}LEAKmacrobody{% endmacro %}
