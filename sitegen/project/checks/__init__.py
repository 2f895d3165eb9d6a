"""Errors and warnings about what a project declares."""
