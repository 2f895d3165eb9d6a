"""Splitting a script into its statements."""

from itertools import groupby
from typing import NamedTuple

from sitegen.sqltext.scanner import Token, code_tokens


class Statement(NamedTuple):
    """`text` runs from the first token to the last. `tokens` has no comments, and offsets into the script."""

    text: str
    tokens: list[Token]


def split_statements(sql: str, dialect: str = "") -> list[Statement]:
    """Split at every semicolon outside strings, names and comments. Empty statements are left out.

    That includes the semicolons in a procedural block (`begin ...; end`) whose body is not a string.
    """
    runs = groupby(code_tokens(sql, dialect), key=lambda token: token.text == ";")
    statements = (list(tokens) for is_separator, tokens in runs if not is_separator)
    return [Statement(sql[tokens[0].start : tokens[-1].end], tokens) for tokens in statements]


def is_one_statement(sql: str, dialect: str = "") -> bool:
    """Whether there is no second statement. Long SQL without a semicolon is not scanned."""
    return ";" not in sql or len(split_statements(sql, dialect)) <= 1


def is_blank(sql: str, dialect: str = "") -> bool:
    """Whether there is nothing but comments and semicolons."""
    return all(token.text == ";" for token in code_tokens(sql, dialect))
