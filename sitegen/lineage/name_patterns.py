"""Conditions on the names of columns: `* like 'a%'` and `COLUMNS(c -> c not in ('a', 'b'))`."""

import operator
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

from sqlglot import exp


class UnknownPattern(Exception):
    """Only the database can tell which columns this picks."""


def like(text: str, pattern: str, escape: str = "") -> bool:
    pieces = re.findall(f"{re.escape(escape)}.|." if escape else ".", pattern, re.DOTALL)
    regex = "".join({"%": ".*", "_": "."}.get(piece) or re.escape(piece[-1]) for piece in pieces)
    return re.fullmatch(regex, text, re.DOTALL) is not None


def search(pattern: str, text: str) -> re.Match[str] | None:
    if "[:" in pattern:  # a POSIX class, which Python would misread
        raise UnknownPattern
    try:
        return re.search(pattern, text, re.ASCII)
    except re.error:
        raise UnknownPattern from None


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "and": lambda left, right: left and right,
    "or": lambda left, right: left or right,
    "not": operator.not_,
    "paren": lambda value: value,
    "neg": operator.neg,
    "eq": operator.eq,
    "neq": operator.ne,
    "lt": operator.lt,
    "lte": operator.le,
    "gt": operator.gt,
    "gte": operator.ge,
    "in": lambda value, *options: value in (options[0] if isinstance(options[0], list) else options),
    "array": lambda *items: list(items),
    "arraycontains": operator.contains,
    "contains": operator.contains,
    "like": like,
    "ilike": lambda text, pattern, escape="": like(text.lower(), pattern.lower(), escape),
    "glob": fnmatchcase,
    "regexplike": lambda text, pattern: bool(search(pattern, text)),
    "regexpfullmatch": lambda text, pattern: bool(search(f"^(?:{pattern})$", text)),
    "startswith": str.startswith,
    "prefix": str.startswith,
    "endswith": str.endswith,
    "suffix": str.endswith,
    "lower": str.lower,
    "upper": str.upper,
    "length": len,
    "left": lambda text, count: text[:count],
    "right": lambda text, count: text[-count:] if count else "",
    "dpipe": operator.add,
}


def holds(condition: exp.Expr, name: str) -> bool:
    """Whether the condition is true with `name` in place of its `*` or its lambda's parameter."""
    try:
        return bool(_evaluate(condition, name))
    except (TypeError, ValueError, IndexError):
        raise UnknownPattern from None


def _evaluate(node: exp.Expr, name: str, *extra: str) -> Any:
    if isinstance(node, exp.Star | exp.Identifier | exp.Column):
        return name
    if isinstance(node, exp.Literal | exp.Boolean):
        return node.to_py()
    if isinstance(node, exp.Escape):
        return _evaluate(node.this, name, node.expression.name)
    operation = _OPERATIONS.get(node.name.lower() if isinstance(node, exp.Anonymous) else node.key)
    if operation is None:
        raise UnknownPattern
    result = operation(*[_evaluate(child, name) for child in node.iter_expressions()], *extra)
    return not result if node.args.get("negate") else result
