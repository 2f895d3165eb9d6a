"""BigQuery, through google-cloud-bigquery, as dbt-bigquery configures it."""
