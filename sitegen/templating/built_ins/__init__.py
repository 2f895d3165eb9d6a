"""The macros of the `dbt` namespace, written in Python. Each takes the context, then dbt's parameters."""
