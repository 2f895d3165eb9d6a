"""The reports of `sitegen lineage` and `sitegen impact`, as text, JSON, diagrams and OpenLineage."""
