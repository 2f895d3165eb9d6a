"""Small edits to SQL text that leave its strings and comments alone."""

from itertools import islice

from sitegen.sqltext.scanner import code_tokens


def without_final_semicolon(sql: str, dialect: str = "") -> str:
    """Remove the semicolons that end a query, so that it can stand in parentheses."""
    tokens = list(code_tokens(sql, dialect)) if ";" in sql else []
    while tokens and tokens[-1].text == ";":
        last = tokens.pop()
        sql = sql[: last.start] + sql[last.end :]
    return sql


def with_ctes(sql: str, ctes: dict[str, str], dialect: str = "") -> str:
    """Define these queries ahead of the statement's own CTEs."""
    if not ctes:
        return sql
    definitions = ",\n".join(f"{name} as (\n{query}\n)" for name, query in ctes.items())
    opening = list(islice(code_tokens(sql, dialect), 2))
    if not opening or opening[0].keyword != "with":
        return f"with {definitions}\n{sql}"
    end = (opening[-1] if opening[-1].keyword == "recursive" else opening[0]).end
    return f"{sql[:end]} {definitions},{sql[end:]}"
