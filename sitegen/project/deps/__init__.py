"""Packages: from what packages.yml declares to folders under dbt_packages/."""
