"""dbt_project.yml, profiles.yml and the installed packages: all that is read before any model."""
