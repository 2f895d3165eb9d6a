"""Comparing a project with an earlier state of it, for `docs diff` and the Changes page."""
