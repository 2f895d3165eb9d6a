"""`docs diff`."""

from pathlib import Path

from sitegen.catalog.diff.report import Report
from sitegen.interpreter import tuned
from sitegen.manifest.dbt_reader import read_artifacts
from sitegen.parallel import Workers
from sitegen.pipeline.options import Options
from sitegen.pipeline.paths import resolve_paths
from sitegen.pipeline.review.compare import Comparer
from sitegen.pipeline.review.find_base import find_base
from sitegen.progress import Progress


@tuned()
def diff(
    options: Options, base: str, progress: Progress | None = None, *, from_artifacts: Path | None = None
) -> Report:
    """Writes nothing and opens no database. `from_artifacts` takes the place of the working tree."""
    with Workers() as workers:
        comparer = Comparer(find_base(base, options), progress or Progress(), workers)
        if from_artifacts:
            return comparer.with_facts(read_artifacts(from_artifacts), "artifacts", options).report
        return comparer.with_working_tree(resolve_paths(options), options).report
