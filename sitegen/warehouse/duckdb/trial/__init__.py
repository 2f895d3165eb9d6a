"""Trials: running a project on copies of its DuckDB files, so that the originals keep their bytes."""
