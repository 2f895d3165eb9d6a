"""DuckDB's functions and settings that change something outside its databases."""

import re

# Each names a file or a folder that DuckDB then writes to.
WRITTEN_SETTINGS = frozenset(
    {"log_query_path", "profile_output", "profiling_output", "http_logging_output", "temp_directory"}
)
# These can stand in a SELECT, and in the text that `query()` runs, so strings are searched too.
_OUTSIDE_CALL = re.compile(
    r"""\b((?:postgres|mysql|sqlite|mssql|odbc|adbc|bigquery|snowflake)_(?:execute|attach)
    |ducklake_\w+|\w+_external_resource|enable_(?:logging|profiling)(?="?\s*\(\s*[^\s)]))"?\s*\(""",
    re.I | re.X,
)
_MARKS = ("_execute", "_attach", "ducklake_", "_external_resource", "enable_")


def outside_call(sql: str) -> str | None:
    """The name of the first such function that the SQL calls."""
    lowered = sql.lower()
    found = any(mark in lowered for mark in _MARKS) and _OUTSIDE_CALL.search(sql)  # `in` is much the quicker
    return found[1] if found else None
