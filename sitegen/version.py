"""sitegen's own version, and the dbt release whose behaviour it follows."""

VERSION = "0.2.0"
DBT_VERSION = "1.11.17"
