"""Reading the warehouse's catalog while other work goes on.

That takes another connection. With `threads: 1`, hooks can count on a single session, so nothing overlaps.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager, suppress

from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Facts, Run, Table
from sitegen.runner import inspection
from sitegen.runner.runner import Runner
from sitegen.runner.scheduling.schedule import Results
from sitegen.warehouse.connection import DatabaseError

Preview = Callable[[Facts], None]

_SMALLEST_INSTALMENT = 1500


@contextmanager
def reading_tables(runner: Runner, run: Run) -> Iterator[Callable[[], dict[str, Table]]]:
    """Gives the function that waits for them."""
    runtime = runner.runtime

    def read() -> dict[str, Table]:
        with runtime.database.session() as session, session.reading():
            return inspection.read_tables(session, runtime.manifest, run.results)

    if runner.threads == 1:
        yield read
        return
    with ThreadPoolExecutor(1) as pool:
        tables = pool.submit(read)
        try:
            yield tables.result
        finally:
            while not tables.done():
                runtime.database.cancel()
                wait([tables], timeout=0.2)


def previewing(results: Results, runner: Runner, nodes: list[Node], preview: Preview) -> Results:
    """Passes the results on. `preview` gets the SQL and columns of built models while the run goes on."""
    left = sum(node.has_relation for node in nodes)
    instalment = max(_SMALLEST_INSTALMENT, left // 4 + 1)  # few, since each reads the whole catalog
    built: list[str] = []
    with closing(results):
        for result in results:
            yield result
            if runner.threads > 1 and runner.runtime.manifest.nodes[result.unique_id].has_relation:
                built.append(result.unique_id)
                if len(built) == min(left, instalment):
                    _preview(runner, built, preview)
                    left, built = left - len(built), []


def _preview(runner: Runner, built: list[str], preview: Preview) -> None:
    manifest, compiled = runner.runtime.manifest, runner.compiler.compiled
    facts = Facts(
        manifest=manifest, generated_at=0, compiled={key: compiled[key] for key in built if key in compiled}
    )
    with runner.runtime.database.session() as session, suppress(DatabaseError):
        facts.tables = inspection.describe_tables(session, manifest)
        preview(facts)
