"""`sitegen retry`."""

from sitegen.interpreter import tuned
from sitegen.parallel import Workers
from sitegen.pipeline.engine.run import run_nodes, run_selected
from sitegen.pipeline.job import generate_site
from sitegen.pipeline.lock import project_lock
from sitegen.pipeline.options import Options
from sitegen.pipeline.outcome import Outcome
from sitegen.pipeline.parse import parse_for
from sitegen.pipeline.paths import resolve_paths
from sitegen.pipeline.plan import Earlier
from sitegen.pipeline.retry import InDoubt, read_retry_request, safe_to_run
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
        last = read_retry_request(paths, options)
        command, options, docs = last.request.command, last.request.options, last.request.docs
        paths = resolve_paths(options, docs.output if docs else None)
        if docs is None:
            parsed = parse_for(command, paths, options, progress)
            if last.left is None:
                return run_selected(parsed, command)
            nodes = [parsed.manifest.nodes[key] for key in safe_to_run(parsed, last, in_doubt)]
            return run_nodes(parsed, command, nodes, last.batches)
        left = last.left
        if last.in_doubt:  # a trial can simply begin again
            left = (
                safe_to_run(parse_for("generate", paths, options, None), last, in_doubt)
                if docs.build
                else None
            )
        earlier = None if left is None else Earlier(trial_id=last.trial_id, left=left)
        with Workers() as workers:
            return generate_site(paths, options, docs, progress or Progress(), workers, earlier).outcome
