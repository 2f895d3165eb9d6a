"""Small edits to SQL text that must leave its strings and comments alone."""

import re

_COMMENT = r"--[^\n]*|/\*.*?\*/"
_TOKEN = re.compile(
    rf"""(?P<comment>{_COMMENT})|'(?:[^']|'')*'|"[^"]*"|`[^`]*`|\$(\w*)\$.*?\$\2\$|\w+|\S""", re.S
)
_LEADING_WITH = re.compile(rf"(?>\s+|{_COMMENT})*+with\b(?:\s+recursive\b)?", re.S | re.I)


def code_tokens(sql: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(sql) if not token["comment"]]


def is_blank(sql: str) -> bool:
    return all(token["comment"] or token[0] == ";" for token in _TOKEN.finditer(sql))


def without_final_semicolon(sql: str) -> str:
    """So that the query can stand in parentheses."""
    if ";" in sql:
        tokens = code_tokens(sql)
        while tokens and tokens[-1][0] == ";":
            last = tokens.pop()
            sql = sql[: last.start()] + sql[last.end() :]
    return sql


def with_ctes(sql: str, ctes: dict[str, str]) -> str:
    """Define these queries ahead of the statement's own CTEs."""
    if not ctes:
        return sql
    definitions = ",\n".join(f"{name} as (\n{query}\n)" for name, query in ctes.items())
    if opening := _LEADING_WITH.match(sql):
        return f"{opening[0]} {definitions},{sql[opening.end() :]}"
    return f"with {definitions}\n{sql}"


def as_list(value: object) -> list[str]:
    """A config that takes one name or several."""
    if not value:
        return []
    return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]
