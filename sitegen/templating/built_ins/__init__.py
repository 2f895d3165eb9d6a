"""The macros of the `dbt` namespace, written in Python. Each takes the context, then dbt's parameters."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from sitegen.templating import statements
from sitegen.templating.built_ins import (
    contracts,
    data_tests,
    dates,
    external,
    hooks,
    incremental,
    naming,
    queries,
    relations,
    schema_changes,
    snapshot_strategies,
)
from sitegen.templating.context import Context

_MODULES = (
    contracts,
    data_tests,
    dates,
    external,
    hooks,
    incremental,
    naming,
    queries,
    relations,
    schema_changes,
    snapshot_strategies,
)
_FUNCTIONS: Mapping[str, Any] = {
    function.__name__: function
    for function in (
        statements.statement,
        statements.noop_statement,
        statements.run_query,
        *(function for module in _MODULES for function in module.MACROS),
    )
}


def implementation(context: Context, name: str) -> Callable[..., Any] | None:
    if name in _FUNCTIONS:
        return partial(_FUNCTIONS[name], context)
    if name.startswith("_"):
        return None
    return getattr(context.warehouse.expressions, "except_" if name == "except" else name, None)
