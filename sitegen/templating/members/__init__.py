"""The names of dbt's Jinja context that are not macros, such as `adapter`, `config` and `var`."""
