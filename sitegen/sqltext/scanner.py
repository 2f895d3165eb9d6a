"""Cutting SQL into tokens. Every check that must tell code from strings and comments uses this scanner.

It accepts any text, and does not import sqlglot, which is slow to load.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from sitegen.sqltext.syntax import Syntax, syntax_of

Kind = Literal["word", "quoted_name", "string", "number", "symbol", "comment", "unclosed"]

_NUMBER = r"0[xX][0-9a-fA-F]++|(?:[0-9][0-9_]*+(?:\.[0-9_]*+)?|\.[0-9][0-9_]*+)(?:[eE][-+]?[0-9]++)?"
_OPERATOR = r"->>?|::|[<>!:]=|<>|=>|\|\|"
_COMMENT_MARK = re.compile(r"/\*|\*/")


class Token(NamedTuple):
    """`text` is as written, with any quotes and prefix: `E'a'`, `"Order Id"`, `-- note`.

    A string, name or comment that never ends is an `unclosed` token, which takes the rest of the SQL.
    """

    text: str
    kind: Kind
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def keyword(self) -> str:
        """An unquoted word in lower case. Empty for any other token."""
        return self.text.lower() if self.kind == "word" else ""


def scan(sql: str, dialect: str = "") -> Iterator[Token]:
    """All the tokens, in order. Only white space lies between them."""
    syntax = syntax_of(dialect)
    next_token, position = _token_pattern(syntax).search, 0
    while match := next_token(sql, position):
        kind, (start, position) = match.lastgroup, match.span()
        if kind == "block_comment":
            end = _comment_end(sql, position, syntax.nests_comments)
            kind, position = ("comment", end) if end else ("unclosed", len(sql))
        yield tuple.__new__(Token, (sql[start:position], kind, start))  # Token() is twice as slow


def code_tokens(sql: str, dialect: str = "") -> Iterator[Token]:
    """The tokens without the comments."""
    return (token for token in scan(sql, dialect) if token.kind != "comment")


@cache
def _token_pattern(syntax: Syntax) -> re.Pattern[str]:
    """One group for each kind of token. The first that matches wins."""
    beyond_ascii = rf"[^\x00-\x7f{syntax.unicode_spaces}]"
    # A group's name can be defined only once, and an opening on its own needs none.
    openings = "|".join(opening for opening, _ in syntax.strings + syntax.quoted_names).replace("?P<tag>", "")
    kinds = {
        "comment": rf"(?:{syntax.line_comment})[^\n\r]*+",
        "block_comment": r"/\*",
        "string": "|".join(opening + rest for opening, rest in syntax.strings),
        "quoted_name": "|".join(opening + rest for opening, rest in syntax.quoted_names),
        "unclosed": f"(?:{openings}).*",
        "number": _NUMBER,
        "word": f"(?:[A-Za-z_]|{beyond_ascii})(?:[A-Za-z0-9_$]++|{beyond_ascii})*+",
        "symbol": rf"{_OPERATOR}|[^ \t\n\r\f\v{syntax.unicode_spaces}]",
    }
    return re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items()), re.DOTALL)


def _comment_end(sql: str, position: int, nests: bool) -> int | None:
    """Where the block comment that was opened just before `position` ends, if it does."""
    if not nests:
        end = sql.find("*/", position)
        return end + 2 if end >= 0 else None
    depth = 1
    for mark in _COMMENT_MARK.finditer(sql, position):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return None
