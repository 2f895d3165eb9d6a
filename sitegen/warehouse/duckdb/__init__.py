"""DuckDB and MotherDuck, as dbt-duckdb configures them."""
