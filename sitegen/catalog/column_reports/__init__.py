"""What `sitegen lineage` and `sitegen impact` answer, and its forms: text, JSON, diagrams, OpenLineage."""
