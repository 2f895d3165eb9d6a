"""Finding the warehouse class for a profile's `type`, among the built-in ones and the plugins."""

from collections.abc import Callable
from pkgutil import resolve_name

from sitegen.errors import SitegenError
from sitegen.manifest.binding import Binder, KnowsFunction
from sitegen.warehouse.base import Warehouse
from sitegen.warehouse.no_engine import without_engine

ENTRY_POINT_GROUP = "sitegen.warehouses"
ENGINES = {
    "duckdb": "sitegen.warehouse.duckdb.warehouse:DuckDB",
    "postgres": "sitegen.warehouse.postgres.warehouse:Postgres",
    "snowflake": "sitegen.warehouse.snowflake.warehouse:Snowflake",
    "bigquery": "sitegen.warehouse.bigquery.warehouse:BigQuery",
    "trino": "sitegen.warehouse.trino.warehouse:Trino",
}
# Under `sitegen.warehouse.dialects`. A plugin of the same name takes its place.
DIALECTS = {
    "athena": "trino:Athena",
    "clickhouse": "clickhouse:ClickHouse",
    "databricks": "spark:Databricks",
    "fabric": "tsql:Fabric",
    "redshift": "redshift:Redshift",
    "spark": "spark:Spark",
    "sqlserver": "tsql:SqlServer",
    **dict.fromkeys(("doris", "glue", "hive", "mysql", "singlestore", "starrocks"), "standard:Backticked"),
}
_BINDERS = {"duckdb": "sitegen.warehouse.duckdb.binder:DuckDBBinder"}
_STANDARD = "standard:Standard"
_NEAR_MISS = 0.8  # `postgress` and `bigqeury` are above it; `fabricspark` and `sqlite` are below


def warehouse_class(type_name: str) -> type[Warehouse]:
    """A type with no engine gets its dialect alone, and an unknown one standard SQL."""
    engines = ENGINES
    if type_name not in engines:
        from importlib.metadata import entry_points

        engines = {plugin.name: plugin.value for plugin in entry_points(group=ENTRY_POINT_GROUP)} | ENGINES
    if type_name in engines:
        found: type[Warehouse] = resolve_name(engines[type_name])
        return found
    if type_name not in DIALECTS:
        _refuse_near_miss(type_name, [*engines, *DIALECTS])
    dialect = resolve_name(f"sitegen.warehouse.dialects.{DIALECTS.get(type_name, _STANDARD)}")
    return without_engine(dialect, type_name, f"sitegen cannot connect to '{type_name}'.")


def binder_class(type_name: str) -> Callable[[KnowsFunction], Binder] | None:
    """Only a database that runs in this process can be asked without credentials."""
    if type_name not in _BINDERS:
        return None
    return lambda may_exist: resolve_name(_BINDERS[type_name])(may_exist)  # imported only if it is opened


def _refuse_near_miss(type_name: str, known: list[str]) -> None:
    from difflib import get_close_matches

    for meant in get_close_matches(type_name.lower(), known, 1, _NEAR_MISS):
        raise SitegenError(f"There is no warehouse called '{type_name}'.", hint=f"Did you mean '{meant}'?")
