"""sitegen's own version, and the dbt release whose behaviour it follows."""

VERSION = "0.3.0"
DBT_VERSION = "1.12.8"
ACCEPTED_DBT_VERSIONS = (DBT_VERSION, "1.11.17")  # by `require-dbt-version`
