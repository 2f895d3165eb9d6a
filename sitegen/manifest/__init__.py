"""The vocabulary: typed nodes, the DAG, selectors, results, and dbt's JSON in and out."""
