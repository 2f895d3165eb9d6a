"""PostgreSQL, through psycopg, as dbt-postgres configures it."""
