"""The shared data model: nodes, the DAG, selectors, results, and reading and writing dbt's JSON."""
