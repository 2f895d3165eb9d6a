"""Reading and editing SQL as text, without a parser.

`dialect` is a profile's `type`, or sqlglot's name for it. Any other value means standard SQL.
"""

from sitegen.sqltext.edits import with_ctes, without_final_semicolon
from sitegen.sqltext.scanner import Token, code_tokens, scan
from sitegen.sqltext.statements import (
    Statement,
    is_blank,
    is_one_statement,
    may_change_rows,
    may_pivot,
    split_statements,
)

__all__ = [
    "Statement",
    "Token",
    "code_tokens",
    "is_blank",
    "is_one_statement",
    "may_change_rows",
    "may_pivot",
    "scan",
    "split_statements",
    "with_ctes",
    "without_final_semicolon",
]
