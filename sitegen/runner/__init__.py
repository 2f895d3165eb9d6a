"""A Manifest to Results: scheduling, materializations, tests and freshness."""
