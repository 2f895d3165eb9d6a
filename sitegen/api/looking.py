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
from sitegen.runner.schedule import Results
from sitegen.warehouse.connection import DatabaseError

Preview = Callable[[Facts], None]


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
    """Passes the results on. `preview` gets the models' SQL and columns once built, while tests still run."""
    runtime, unbuilt = runner.runtime, {node.unique_id for node in nodes if node.has_relation}
    facts = Facts(manifest=runtime.manifest, generated_at=0, compiled=runner.compiler.compiled)
    with closing(results):
        for result in results:
            yield result
            if unbuilt == {result.unique_id} and runner.threads > 1:
                with runtime.database.session() as session, suppress(DatabaseError):
                    facts.tables = inspection.describe_tables(session, runtime.manifest)
                    preview(facts)
            unbuilt.discard(result.unique_id)
