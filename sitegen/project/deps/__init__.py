"""Installing the packages that packages.yml declares into dbt_packages/."""
