"""The methods that dbt-duckdb adds to `adapter`. Each takes the context first."""

from sitegen.templating.context import Context


def is_motherduck(context: Context) -> bool:
    return str(context.invocation.target.get("path")).startswith(("md:", "motherduck:"))


def external_root(context: Context) -> object:
    return context.resolve("target").get("external_root")


def location_exists(context: Context, location: str) -> bool:
    if context.is_parsing:
        return False
    matches = f"select count(*) from glob({context.warehouse.literal(location)})"
    return bool(context.session.rows(matches)[0][0])


ADAPTER_METHODS = (is_motherduck, external_root, location_exists)
