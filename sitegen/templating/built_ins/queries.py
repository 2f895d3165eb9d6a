"""Macros that ask the database something, or build a whole query."""

from collections.abc import Iterable
from typing import Any

from sitegen.templating.context import Context
from sitegen.templating.statements import agate_table
from sitegen.warehouse.column import Column
from sitegen.warehouse.connection import Reply
from sitegen.warehouse.relation import Relation


def get_columns_in_relation(context: Context, relation: Relation) -> object:
    # `adapter.get_columns_in_relation` would call the project's override, which may be calling this.
    return context.resolve("adapter")._stored_columns(relation)


def get_column_schema_from_query(
    context: Context, select_sql: str, select_sql_header: str | None = None
) -> Any:
    if select_sql_header:
        context.call("run_query", select_sql_header)
    return context.resolve("adapter").get_column_schema_from_query(select_sql)


def get_columns_in_query(context: Context, select_sql: str) -> list[str]:
    return get_list_of_column_names(context, get_column_schema_from_query(context, select_sql))


def get_list_of_column_names(context: Context, columns: Iterable[Column]) -> list[str]:
    return [column.name for column in columns]


def sql_convert_columns_in_relation(context: Context, table: Any) -> list[Column]:
    return [context.warehouse.column_class(*row) for row in table]


def get_empty_subquery_sql(context: Context, select_sql: str, select_sql_header: str | None = None) -> str:
    return f"{select_sql_header or ''}\nselect * from (\n{select_sql}\n) as no_rows where false limit 0"


def get_quoted_csv(context: Context, column_names: Iterable[str]) -> str:
    return ", ".join(map(context.warehouse.quote, column_names))


def list_schemas(context: Context, database: str) -> object:
    return agate_table(
        Reply(["schema_name"], [(name,) for name in context.resolve("adapter").list_schemas(database)])
    )


def check_schema_exists(context: Context, information_schema: Relation, schema: str) -> object:
    exists = context.resolve("adapter").check_schema_exists(information_schema.database, schema)
    return agate_table(Reply(["count"], [(int(exists),)]))


def list_relations_without_caching(context: Context, schema_relation: Relation) -> object:
    found = context.resolve("adapter").list_relations_without_caching(schema_relation)
    rows = [(each.database, each.identifier, each.schema, each.type) for each in found]
    return agate_table(Reply(["database", "name", "schema", "type"], rows))


def information_schema_name(context: Context, database: str | None) -> str:
    return f"{database}.INFORMATION_SCHEMA" if database else "INFORMATION_SCHEMA"


def collect_freshness(context: Context, source: Relation, loaded_at_field: str, filter: str | None) -> object:
    context.call(
        "statement",
        "collect_freshness",
        True,
        False,
        caller=lambda: freshness_sql(context, source, loaded_at_field, filter),
    )
    return context.results.get("collect_freshness")


def freshness_sql(context: Context, source: Relation, loaded_at_field: str, filter: str | None) -> str:
    now, where = context.call("current_timestamp"), f" where {filter}" if filter else ""
    return f"select max({loaded_at_field}) as max_loaded_at, {now} as snapshotted_at from {source}{where}"


def get_intervals_between(context: Context, start_date: str, end_date: str, datepart: str) -> object:
    table = context.call("run_query", f"select {context.call('datediff', start_date, end_date, datepart)}")
    return 1 if table is None else table[0][0]


def get_powers_of_two(context: Context, upper_bound: int) -> int:
    return max(1, (int(upper_bound) - 1).bit_length())


def date_spine(context: Context, datepart: str, start_date: str, end_date: str) -> str:
    numbers = context.call(
        "generate_series", context.call("get_intervals_between", start_date, end_date, datepart)
    )
    period = context.call("dateadd", datepart, "(generated_number - 1)", start_date)
    periods = f"select {period} as date_{datepart} from ({numbers}) as numbers"
    return f"select * from ({periods}) as periods where date_{datepart} <= {end_date}"


def default_last_day(context: Context, date: str, datepart: str) -> object:
    return context.warehouse.expressions.last_day(date, datepart)


def is_core_v2(context: Context) -> bool:
    return False


MACROS = (
    get_columns_in_relation,
    get_column_schema_from_query,
    get_columns_in_query,
    get_list_of_column_names,
    sql_convert_columns_in_relation,
    get_empty_subquery_sql,
    get_quoted_csv,
    list_schemas,
    information_schema_name,
    collect_freshness,
    get_intervals_between,
    get_powers_of_two,
    date_spine,
    default_last_day,
    check_schema_exists,
    list_relations_without_caching,
    is_core_v2,
)
