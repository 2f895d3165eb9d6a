"""`sitegen run-operation`."""

from collections.abc import Mapping
from typing import Any

from sitegen.errors import SitegenError, did_you_mean
from sitegen.interpreter import tuned
from sitegen.pipeline.engine.connect import connect
from sitegen.pipeline.engine.inline import OperationFailed, as_failure, inline_node
from sitegen.pipeline.options import Options
from sitegen.pipeline.parse import parse_for
from sitegen.pipeline.paths import resolve_paths
from sitegen.progress import Progress
from sitegen.runner.compiler import Compiler
from sitegen.warehouse.connection import Access


@tuned()
def run_operation(
    macro: str,
    args: Mapping[str, Any] | None = None,
    options: Options = Options(),
    progress: Progress | None = None,
) -> Any:
    """Call a macro, named `name` or `package.name`, and give what it returns."""
    parsed = parse_for("run-operation", resolve_paths(options), options, progress)
    packages = parsed.invocation.macros.packages
    package, _, name = macro.rpartition(".")
    found = next(
        (macros[name] for owner, macros in packages.items() if name in macros and package in ("", owner)),
        None,
    )
    if found is None:
        hint = did_you_mean(name, (known for macros in packages.values() for known in macros))
        raise OperationFailed(f"There is no macro called '{macro}'.", hint=hint)
    with connect(parsed, Access.WRITE) as runtime, runtime.database.session(found.unique_id) as session:
        context = Compiler(runtime).context(inline_node(parsed, name, found.package_name), session)
        try:
            returned = context.bind(found)(**(args or {}))
            session.commit()
        except SitegenError as error:
            raise as_failure(error, parsed) from None
        return returned
