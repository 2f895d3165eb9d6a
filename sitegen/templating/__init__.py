"""Jinja as dbt defines it.

Start at `context.py`, which resolves a template's names: to the project's macros (`macros.py`), then to
`members/`, then to `built_ins/`. Those two import the context and never the reverse; `dbt_namespace.py`
passes them in.
"""
