"""Opening the warehouse for one command."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import REFABLE, Node
from sitegen.pipeline.engine.query_comment import commenter
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.select import read_state
from sitegen.runner.sql_log import sql_log
from sitegen.templating.runtime import Runtime
from sitegen.warehouse.base import Trial
from sitegen.warehouse.connection import Access
from sitegen.warehouse.database import Database
from sitegen.warehouse.session import SqlLog


@contextmanager
def connect(
    parsed: ParsedProject,
    access: Access,
    selected: Sequence[Node] = (),
    trial: Trial | None = None,
    runs_python: bool = False,
) -> Iterator[Runtime]:
    """With `trial`, every connection goes to its copies."""
    access = Access.NONE if parsed.options.offline else access
    ids, warehouse = [node.unique_id for node in selected], parsed.project.warehouse
    with (
        _log(parsed, access) as log,
        warehouse.using(trial, runs_python),
        Database(warehouse, access, log) as database,
    ):
        database.commenter = commenter(parsed)
        yield Runtime(
            invocation=parsed.invocation,
            manifest=parsed.manifest,
            database=database,
            selected=ids,
            deferred=_deferred(parsed, set(ids)),
        )


@contextmanager
def _log(parsed: ParsedProject, access: Access) -> Iterator[SqlLog]:
    """A command that only reads goes without a log where it cannot write one, as in a read-only checkout."""
    with ExitStack() as stack:
        log: SqlLog = lambda label, sql: None  # noqa: E731
        if access is not Access.NONE:
            with suppress(*([OSError] if access is Access.READ else [])):
                log = stack.enter_context(sql_log(parsed.paths.logs, parsed.secrets))
        yield log


def _deferred(parsed: ParsedProject, selected: set[str]) -> Mapping[str, Node]:
    options = parsed.options
    if not options.defer:
        return {}
    if not (folder := options.defer_state or options.state):
        raise SitegenError("--defer needs --state, the target folder of the environment to defer to.")
    # Without --favor-state, a node that exists here is never deferred, so the selected ones can stay listed.
    return {
        node.unique_id: node
        for node in read_state(parsed, folder).manifest.of_type(*REFABLE, "function")
        if node.is_stored and not (options.favor_state and node.unique_id in selected)
    }
