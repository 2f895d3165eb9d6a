"""Jinja itself, apart from any project: the sandbox, scanning and splitting templates, and their errors."""
