{{ config(docs={'show': false}) }} select * from {{ ref('fct_sales') }}
