"""Finding the warehouse class for a profile's `type`, among the built-in ones and the plugins."""

from pkgutil import resolve_name

from sitegen.errors import SitegenError, did_you_mean
from sitegen.warehouse.base import Warehouse

ENTRY_POINT_GROUP = "sitegen.warehouses"
BUILT_IN = {
    "duckdb": "sitegen.warehouse.duckdb.warehouse:DuckDB",
    "postgres": "sitegen.warehouse.postgres.warehouse:Postgres",
    "snowflake": "sitegen.warehouse.snowflake.warehouse:Snowflake",
    "bigquery": "sitegen.warehouse.bigquery.warehouse:BigQuery",
}


def warehouse_class(type_name: str) -> type[Warehouse]:
    classes = BUILT_IN
    if type_name not in classes:
        from importlib.metadata import entry_points

        classes = {plugin.name: plugin.value for plugin in entry_points(group=ENTRY_POINT_GROUP)} | BUILT_IN
    if type_name not in classes:
        raise SitegenError(
            f"sitegen cannot connect to '{type_name}'. It knows {', '.join(sorted(classes))}.",
            hint=did_you_mean(type_name, classes)
            or "Let dbt run the project, then use `sitegen docs generate --from-artifacts target`.",
        )
    found: type[Warehouse] = resolve_name(classes[type_name])
    return found
