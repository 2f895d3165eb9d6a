"""Running data tests."""

from collections.abc import Sequence
from contextlib import suppress

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Result
from sitegen.runner.relations import rebuild
from sitegen.templating.built_ins.data_tests import is_not_among
from sitegen.templating.context import Context
from sitegen.templating.invocation import Invocation
from sitegen.warehouse.connection import DatabaseError
from sitegen.warehouse.relation import Relation

_SIMPLE = ("not_null", "unique", "accepted_values")
_PLAIN_CONFIG = {
    "fail_calc": "count(*)",
    "warn_if": "!= 0",
    "error_if": "!= 0",
    "where": None,
    "sql_header": None,
}


def run_test(context: Context, sql: str, result: Result) -> None:
    config, (runtime, session) = context.node.config, context.live
    rows = context.call("get_limit_subquery_sql", sql, config["limit"])
    with context.warehouse.configured(session, config):
        if context.call("should_store_failures"):
            stored, _ = rebuild(context, rows, "view" if config["store_failures_as"] == "view" else "table")
            session.commit()
            runtime.database.record(stored)
            rows = f"select * from {stored}"
        verdict = context.call(
            "get_test_sql", rows, config["fail_calc"], config["warn_if"], config["error_if"], None
        )
        answer = session.rows(verdict)
    if len(answer) != 1 or answer[0][0] is None:
        hint = "It must be an aggregate that is never null, such as coalesce(sum(n), 0)."
        raise SitegenError(f"`fail_calc` ({config['fail_calc']}) did not give one number.", hint=hint)
    failures, should_warn, should_error = answer[0]
    result.status, result.failures = "pass", int(failures)
    if should_error and config["severity"].lower() == "error":
        result.status, rule = "fail", f"fails if {config['error_if']}"
    elif should_warn:
        is_error = context.invocation.warnings.is_error("LogTestResult")
        result.status, rule = "fail" if is_error else "warn", f"warns if {config['warn_if']}"
    else:
        result.failures = 0  # as dbt reports a count that is within the thresholds
        return
    result.message = (
        f"Found {result.failures} failing {'row' if result.failures == 1 else 'rows'}; it {rule}."
    )


def can_be_screened(test: Node, invocation: Invocation) -> bool:
    """Whether it is one of our own tests on one relation, and passes exactly when no row fails."""
    generic, library = test.test_metadata, invocation.macros
    return (
        generic is not None
        and generic.name in _SIMPLE
        and generic.namespace is None
        and len(test.depends_on.nodes) == 1
        and all(test.config.get(key) == value for key, value in _PLAIN_CONFIG.items())
        and not invocation.setting(test, "store_failures")
        and not any(
            library.is_overridden(name, test.package_name)
            for name in (f"test_{generic.name}", "get_where_subquery", "get_test_sql")
        )
    )


def screen(contexts: Sequence[Context]) -> set[str]:
    """The ids of the tests that one scan of their shared relation shows to pass.

    Any other runs by itself afterwards, so its count and its error are its own.
    """
    counts, relation = zip(*map(_failure_count, contexts), strict=True)
    if len(set(map(str, relation))) == 1 and isinstance(relation[0], Relation) and not relation[0].is_cte:
        with suppress(DatabaseError):
            found = contexts[0].live[1].rows(f"select {', '.join(counts)} from {relation[0]}")[0]
            return {
                context.node.unique_id for context, count in zip(contexts, found, strict=True) if count == 0
            }
    return set()


def _failure_count(context: Context) -> tuple[str, object]:
    test = context.node.test_metadata
    assert test
    arguments = dict(context.findings.test_arguments)
    relation, column = arguments.pop("model"), arguments["column_name"]
    if test.name == "not_null":
        return f"count(case when {column} is null then 1 end)", relation
    if test.name == "unique":
        return f"count({column}) - count(distinct {column})", relation
    return f"count(case when {is_not_among(context, **arguments)} then 1 end)", relation
