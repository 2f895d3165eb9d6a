"""Build a dbt project, trace its columns and write a static catalog. See `sitegen.api`."""
