"""Reading the artifacts of dbt 1.5 to 2.0 into a Manifest and Facts."""

from sitegen.manifest.dbt_reader.artifacts import read_artifacts, read_artifacts_with_notes
from sitegen.manifest.dbt_reader.manifest_file import read_manifest

__all__ = ["read_artifacts", "read_artifacts_with_notes", "read_manifest"]
