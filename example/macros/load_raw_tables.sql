{% macro load_raw_tables() %}
    create schema if not exists {{ target.schema }}_raw;
    {{ load_raw_table("yellow_trips", made_up_yellow_trips(), minutes_ago=25) }};
    {{ load_raw_table("green_trips", made_up_green_trips(), minutes_ago=190) }};
    {{ load_raw_table("drivers", made_up_drivers(), minutes_ago=9 * 24 * 60) }}
{% endmacro %}


{% macro load_raw_table(name, query, minutes_ago) %}
    {%- set table = target.schema ~ "_raw." ~ name -%}
    {%- set loaded_at = dbt.dateadd("minute", -minutes_ago, dbt.current_timestamp()) -%}
    create table if not exists {{ table }} as
    select made_up.*, {{ loaded_at }} as loaded_at from ({{ query }}) as made_up;
    update {{ table }} set loaded_at = {{ loaded_at }} where true
{%- endmacro %}
