"""SQL that templates send themselves, and its results as agate tables."""

import datetime
import json
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any

from sitegen.errors import SitegenError
from sitegen.sqltext import is_blank, may_change_rows
from sitegen.templating.context import Context
from sitegen.templating.jinja.sandbox import LenientUndefined
from sitegen.warehouse.connection import Reply

_KINDS = {
    bool: "boolean",
    int: "integer",
    Decimal: "float8",
    datetime.datetime: "timestamp",
    datetime.date: "date",
}


class Response:
    """dbt's AdapterResponse."""

    def __init__(
        self, message: str = "OK", code: str | None = None, rows_affected: int | None = None
    ) -> None:
        self._message, self.code, self.rows_affected = message, code, rows_affected

    def __str__(self) -> str:
        return self._message


class StatementResult:
    """What `load_result` gives. agate is imported only if a template looks at the rows."""

    def __init__(
        self, context: Context, response: object, reply: Reply | None = None, table: object = None
    ) -> None:
        self.response = response
        self._record, self._reply, self._table = context.record, reply or Reply(), table

    @cached_property
    def table(self) -> Any:
        self._record.read_rows |= bool(self._reply.rows)
        return agate_table(self._reply) if self._table is None else self._table

    @property
    def data(self) -> list[tuple[Any, ...]]:
        return [row.values() for row in self.table.rows]

    def get(self, name: str, default: object = None) -> object:
        return getattr(self, name) if name in ("response", "table", "data") else default


def plain_rows(result: StatementResult) -> Sequence[tuple[Any, ...]]:
    """Return the rows without importing agate. Templates use `table`, which records that rows were read."""
    return result._reply.rows if result._table is None else result.data


def check_may_introspect(context: Context) -> None:
    flags = context.invocation.flags
    if flags.which == "compile" and not flags.introspect:
        raise SitegenError("This queries the database, which --no-introspect forbids.")


def send(context: Context, sql: str, auto_begin: bool, fetch: bool, bindings: Any = None) -> StatementResult:
    session = context.session
    if is_blank(sql, context.warehouse.type):
        return StatementResult(context, Response())
    check_may_introspect(context)
    verb = sql.strip().rstrip(";").lower()
    if verb in ("begin", "commit", "rollback"):
        {"begin": session.begin, "commit": session.commit, "rollback": session.rollback}[verb]()
        return StatementResult(context, Response())
    if auto_begin and not context.warehouse.autocommits:
        session.begin()
    if may_change_rows(sql, context.warehouse.type):
        context.runtime.database.has_side_effects = True
    context.record.queries.append(sql)
    reply = session.execute(sql, bindings)
    return StatementResult(context, Response(rows_affected=reply.rows_affected), reply if fetch else None)


def statement(
    context: Context,
    name: str | None = None,
    fetch_result: bool = False,
    auto_begin: bool = True,
    language: str = "sql",
    caller: Callable[[], str] = str,
) -> str:
    if not context.is_parsing:
        if language != "sql":
            raise SitegenError("A `statement` block can only run SQL.")
        context.results[name or ""] = send(context, caller(), auto_begin, fetch_result)
    return ""


def noop_statement(
    context: Context,
    name: str | None = None,
    message: str | None = None,
    code: str | None = None,
    rows_affected: int | None = None,
    res: object = None,
    caller: Callable[[], str] = str,
) -> str:
    caller()
    return store_raw_result(context, name or "", message, code, rows_affected, res)


def run_query(context: Context, sql: str) -> object:
    if context.is_parsing:  # as in dbt: not none, and a loop over it runs no times
        return LenientUndefined(obj=None, name="table")
    return send(context, str(sql), auto_begin=False, fetch=True).table


def load_result(context: Context, name: str) -> object:
    """As in dbt, a result is given once, so that an earlier statement's is not taken for a later one's."""
    result = context.results.get(name)
    if name in context.results and name != "main":
        if result is None:
            hint = "Keep it in a variable, or run the statement again."
            raise SitegenError(f"The result of the statement '{name}' was loaded already.", hint=hint)
        context.results[name] = None
    return result


def store_result(context: Context, name: str, response: object, agate_table: object = None) -> str:
    context.results[name] = StatementResult(context, response, table=agate_table)
    return ""


def store_raw_result(
    context: Context,
    name: str,
    message: str | None = None,
    code: str | None = None,
    rows_affected: int | None = None,
    agate_table: object = None,
) -> str:
    return store_result(context, name, Response(message or "OK", code, rows_affected), agate_table)


def agate_table(reply: Reply) -> Any:
    """As in dbt, whole numbers stay int, other numbers become Decimal, and nested values become JSON."""
    import agate

    names = agate.utils.deduplicate(reply.columns, column_names=True) if reply.columns else ()
    columns = [[_cell(row[index]) for row in reply.rows] for index in range(len(names))]
    rows = [agate.Row(values, names) for values in zip(*columns, strict=True)]
    return agate.Table(rows, names, [_agate_type(agate, column) for column in columns], _is_fork=True)


def _cell(value: object) -> object:
    if isinstance(value, float):
        return Decimal(repr(value))
    if isinstance(value, dict | list | tuple):
        return json.dumps(value, default=str)
    known = value is None or isinstance(value, str | int | Decimal | datetime.date)
    return value if known else str(value)


def _agate_type(agate: Any, values: Sequence[Any]) -> Any:
    kind = kind_of(values)
    types = {"boolean": agate.Boolean, "timestamp": agate.DateTime, "date": agate.Date}
    return agate.Text(null_values=()) if kind == "text" else types.get(kind, agate.Number)()


def kind_of(values: Sequence[object]) -> str:
    """Return the type of a column of values, under the name that seeds use for it."""
    first = next((value for value in values if value is not None), 0)
    return next((kind for holder, kind in _KINDS.items() if isinstance(first, holder)), "text")
