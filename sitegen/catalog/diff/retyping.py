"""Detecting a change of a column's type from warehouse types, casts and declared types."""

import re
from typing import NamedTuple

from sitegen.catalog.column_types import is_number, types_disagree
from sitegen.catalog.diff.baseline import ColumnState
from sitegen.sqltext import scan

_TYPE = r"(?P<type>\w+(?: (?:precision|varying|with(?:out)? time zone))?(?: ?\(#*\))?(?:\[\])*)"
_CAST_CALL = re.compile(r"(?:try_|safe_)?cast ?\((?P<inside>#*)\)", re.IGNORECASE)
_CAST_TARGET = re.compile(rf".* as {_TYPE} ?", re.IGNORECASE)
_CAST_OPERATOR = re.compile(rf"""[\w.'"`#]*(?: ?\(#*\))?(?: ?:: ?{_TYPE})+""", re.IGNORECASE)
_FIXED_CALL = re.compile(
    r"(count|row_number|rank|dense_rank|lower|upper|[lr]?trim|concat|concat_ws|md5|replace|substr|substring"
    r"|split_part|strftime|length|date_?diff) ?\(#*\)( over ?\(#*\))?",
    re.IGNORECASE,
)
_SYNONYMS = {
    **dict.fromkeys(("int", "int4", "signed"), "integer"),
    **dict.fromkeys(("text", "string", "charactervarying"), "varchar"),
    **dict.fromkeys(("float8", "doubleprecision"), "double"),
    **dict.fromkeys(("timestampwithouttimezone", "datetime"), "timestamp"),
    "int8": "bigint",
    "int2": "smallint",
    "float4": "real",
    "numeric": "decimal",
    "bool": "boolean",
    "timestampwithtimezone": "timestamptz",
}


class Types(NamedTuple):
    before: str
    after: str
    is_like_for_like: bool  # False if they come from different sources, so only families compare

    @property
    def differ(self) -> bool:
        if self.is_like_for_like:
            return _canonical(self.before) != _canonical(self.after)
        return types_disagree(self.before, self.after)

    @property
    def is_other_kind(self) -> bool:
        """Whether SQL that takes the one may not take the other. Any number stands in for any other."""
        return types_disagree(self.before, self.after) and not (
            is_number(self.before) and is_number(self.after)
        )


def known_types(
    old: ColumnState, new: ColumnState, is_recomputed: bool, bound: Types | None, adapter_type: str
) -> Types | None:
    """Return the types before and after, or None if unknown. An unchanged declaration does not count.

    `bound` holds the binder's types. They count where no formula or a cast gives the column its type.
    """
    if old.type and new.type:
        return Types(old.type, new.type, True)
    old_cast, new_cast = (
        cast_type(column.formula, adapter_type) if is_recomputed else "" for column in (old, new)
    )
    if old_cast and new_cast:
        return Types(old_cast, new_cast, True)
    if bound and (old_cast or new_cast or not new.fingerprint):
        return bound
    if old.declared_type and new.declared_type and old.declared_type != new.declared_type:
        return Types(old.declared_type, new.declared_type, True)
    before, after = old.type or old_cast or old.declared_type, new.type or new_cast
    return Types(before, after, False) if is_recomputed and before and after else None


def has_fixed_type(formula: str, bound_type: str) -> bool:
    """Whether the formula has the type that the binder gave it, whatever the types of its inputs."""
    outline = _outline(" ".join(formula.split()), "duckdb")
    is_text = bound_type == "VARCHAR" and "||" in outline and "case" not in outline.lower()
    return (
        bool(cast_type(formula, "duckdb") or _FIXED_CALL.fullmatch(outline))
        or is_text
        or bound_type == "BOOLEAN"
    )


def cast_type(formula: str, adapter_type: str = "") -> str:
    """Return the type of the formula's outermost cast, or "" if the outermost operation is not a cast."""
    if "::" not in formula and "cast" not in formula.lower():
        return ""
    text = " ".join(formula.split())
    if call := _CAST_CALL.fullmatch(_outline(text, adapter_type)):
        text = text[call.start("inside") : call.end("inside")]
        found = _CAST_TARGET.fullmatch(_outline(text, adapter_type))
    else:
        found = _CAST_OPERATOR.fullmatch(_outline(text, adapter_type))
    return text[found.start("type") : found.end("type")].lower() if found else ""


def _outline(text: str, adapter_type: str) -> str:
    """Replace everything inside quotes or parentheses with `#`, keeping the length."""
    for token in scan(text, adapter_type):
        if token.kind in ("string", "quoted_name"):
            text = text[: token.start] + "#" * len(token.text) + text[token.end :]
    outline, depth = [], 0
    for character in text:
        depth -= character == ")"
        outline.append("#" if depth > 0 else character)
        depth += character == "("
    return "".join(outline)


def _canonical(type_name: str) -> str:
    name, bracket, rest = "".join(type_name.lower().split()).partition("(")
    return _SYNONYMS.get(name, name) + bracket + rest
