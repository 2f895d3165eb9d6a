"""Snowflake, through snowflake-connector-python, as dbt-snowflake configures it."""
