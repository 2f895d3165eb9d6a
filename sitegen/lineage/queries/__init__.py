"""Resolving queries, clause by clause, to the columns that they return."""
