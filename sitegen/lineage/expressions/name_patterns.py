"""Conditions on the names of columns: `* like 'a%'` and `COLUMNS(c -> c not in ('a', 'b'))`."""

import operator
import re
from collections.abc import Callable, Mapping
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
    "mod": operator.mod,
    "between": lambda value, low, high: low <= value <= high,
    "substring": lambda text, start, length=None: text[start - (start > 0) :][:length],
    # sqlglot has already converted a literal index from 1-based to 0-based.
    "bracket": lambda text, place: (
        text[place] if isinstance(place, slice) else text[place + (place < 0) :][:1]
    ),
}


def holds(condition: exp.Expr, names: Mapping[str, object]) -> bool:
    """Evaluate a condition. `names` gives the value of `*`, or of each parameter of a lambda."""
    try:
        return bool(_evaluate(condition, names))
    except (TypeError, ValueError, LookupError):
        raise UnknownPattern from None


def _evaluate(node: exp.Expr, names: Mapping[str, object], *extra: str) -> Any:
    if isinstance(node, exp.Star | exp.Identifier | exp.Column):
        return names[node.name]
    if isinstance(node, exp.Literal | exp.Boolean):
        return node.to_py()
    if isinstance(node, exp.Escape):
        return _evaluate(node.this, names, node.expression.name)
    if isinstance(node, exp.Slice):
        first, last = (part and _evaluate(part, names) for part in (node.this, node.expression))
        return slice(first and first - (first > 0), last if not last or last > 0 else last + 1 or None)
    operation = _OPERATIONS[node.name.lower() if isinstance(node, exp.Anonymous) else node.key]
    result = operation(*[_evaluate(child, names) for child in node.iter_expressions()], *extra)
    return not result if node.args.get("negate") else result
