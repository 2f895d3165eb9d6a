"""Telling a query from a statement that could change something, by its tokens.

This check runs before the server's own read-only mode, and covers what that mode does not refuse.
"""

import re
from dataclasses import dataclass

from sitegen.sqltext import Token, code_tokens

_QUERY = re.compile(r"(\( )*(select|with|values|table|from|show|desc|describe)\b")
# A second statement, SELECT INTO, or an INSERT, MERGE, DELETE or UPDATE in or after a WITH clause.
_WRITES = re.compile(r";|(?<!\. )\binto\b|\bdelete from\b|\bset (\(|(\S+ \. )?\S+ =)")


@dataclass(frozen=True)
class QueryRules:
    """What a warehouse accepts where only queries may run."""

    dialect: str
    acting: str | None = None  # a pattern that matches the `outline` of a query with side effects

    def allows(self, sql: str) -> bool:
        text = outline(sql, self.dialect)
        if text is None or not _QUERY.match(text) or _WRITES.search(text):
            return False
        return not (self.acting and re.search(self.acting, text))


def outline(sql: str, dialect: str) -> str | None:
    """The tokens in lower case with a space between, without comments or final semicolons.

    Every string becomes `'`, and a quoted name starts with `"_` and has `_` for its punctuation.
    None if a string, name or comment is never closed.
    """
    tokens = list(code_tokens(sql, dialect))
    if tokens and tokens[-1].kind == "unclosed":
        return None
    return " ".join(map(_outlined, tokens)).rstrip("; ")


def _outlined(token: Token) -> str:
    if token.kind == "quoted_name":
        return '"_' + re.sub(r"[^\w$]", "_", token.text[1:-1].lower())
    if token.kind == "number":
        return token.text.lower().rstrip(".")  # or `1. into` would read as a field called `into`
    return "'" if token.kind == "string" else token.text.lower()
