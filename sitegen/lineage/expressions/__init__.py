"""Resolving expressions and select lists to the parent columns that they read."""
