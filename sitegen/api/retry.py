"""`sitegen retry`."""

from sitegen.interpreter import tuned
from sitegen.pipeline.lock import project_lock
from sitegen.pipeline.options import Options
from sitegen.pipeline.outcome import Outcome
from sitegen.pipeline.paths import resolve_paths
from sitegen.pipeline.retry import InDoubt, read_retry_request, run_again
from sitegen.progress import Progress


@tuned()
def retry(
    options: Options = Options(), progress: Progress | None = None, *, in_doubt: InDoubt | None = None
) -> Outcome:
    """Run again whatever the last command on this target failed, skipped or never reached, with its options.

    `in_doubt` says what to do with a build that may have committed, where repeating it could change the data.
    """
    paths = resolve_paths(options)
    with project_lock(paths.root):
        return run_again(read_retry_request(paths, options), paths, progress or Progress(), in_doubt)
