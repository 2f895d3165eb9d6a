"""Telling a query from a statement that could change something, by its tokens.

This comes before whatever the server itself can refuse, and covers what it cannot.
"""

import re
from dataclasses import dataclass

_QUERY = re.compile(r"(\( )*(select|with|values|table|from|show|desc|describe)\b")
# A second statement, SELECT INTO, or an INSERT, MERGE, DELETE or UPDATE in or after a WITH clause.
_MORE = re.compile(r";|(?<!\. )\binto\b|\bdelete from\b|\bset (\(|(\S+ \. )?\S+ =)")


@dataclass(frozen=True)
class QueryRules:
    dialect: str
    acting: str | None = None  # a pattern for the `outline` of a query that has an effect all the same

    def allows(self, sql: str) -> bool:
        text = outline(sql, self.dialect)
        if text is None or not _QUERY.match(text) or _MORE.search(text):
            return False
        return not (self.acting and re.search(self.acting, text))


def outline(sql: str, dialect: str) -> str | None:
    """The tokens in lower case with a space between, without comments or final semicolons.

    Every string becomes `'`, and a quoted name starts with `"_` and has `_` for its punctuation.
    None if the text does not end where its strings and comments do.
    """
    from sqlglot import TokenType, tokenize
    from sqlglot.errors import TokenError

    try:
        tokens = tokenize(sql, dialect)
    except TokenError:
        return None
    words = []
    for token in tokens:
        if token.token_type is TokenType.IDENTIFIER:
            words.append('"_' + re.sub(r"[^\w$]", "_", token.text.lower()))
        else:
            words.append("'" if token.token_type.name.endswith("STRING") else token.text.lower())
    return " ".join(words).rstrip("; ")
