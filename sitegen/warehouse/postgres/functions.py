"""User-defined functions on PostgreSQL."""

from sitegen.sqltext import split_statements
from sitegen.warehouse.functions import Function, FunctionSupport

_STATEMENTS = ("select", "with", "values", "table", "insert", "update", "delete", "merge")


def _statements(function: Function) -> list[str]:
    return [
        f"{function.heading(form)}\nlanguage sql {function.volatility}\n"
        f"as {function.literal(_query(form.body))}"
        for form in function.forms
    ]


def _query(body: str) -> str:
    """The other warehouses take a bare expression, so a project that runs on several can too."""
    statements = split_statements(body, "postgres")
    is_expression = len(statements) == 1 and statements[0].tokens[0].keyword not in _STATEMENTS
    return f"select {body}" if is_expression else body


def _signatures_sql(function: Function) -> str:
    name = f"parse_ident({function.literal(function.name.include(database=False).render())})"
    return (
        "select p.oid::regprocedure::text from pg_proc p join pg_namespace n on n.oid = p.pronamespace\n"
        f"where n.nspname = ({name})[1] and p.proname = ({name})[2] order by p.oid"
    )


FUNCTIONS = FunctionSupport(
    languages={"scalar": ("sql",)},
    volatilities={"sql": {"deterministic": "immutable", "stable": "stable", "non-deterministic": "volatile"}},
    statements=_statements,
    signatures_sql=_signatures_sql,
)
