"""`sitegen parse`."""

from sitegen.interpreter import tuned
from sitegen.manifest.nodes import Manifest
from sitegen.pipeline.artifacts import artifact_writer
from sitegen.pipeline.options import Options
from sitegen.pipeline.parse import parse_for
from sitegen.pipeline.paths import resolve_paths
from sitegen.progress import Progress


@tuned()
def parse(options: Options = Options(), progress: Progress | None = None) -> Manifest:
    """Reads the project and writes manifest.json, with no connection."""
    parsed = parse_for("parse", resolve_paths(options), options, progress)
    artifact_writer(parsed).write_manifest({})
    return parsed.manifest
