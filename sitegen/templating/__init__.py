"""Jinja as dbt defines it: context, macro lookup, dispatch and built-in macros."""
