"""Masking the literals and comments in SQL. It uses no parser, so it also works on broken SQL."""

import re

from sitegen.sqltext import Token, scan

STRING_MASK = "'…'"
VALUE_MASK = "…"

_LOOKS_LIKE_A_PATH = re.compile(r"[/\\]|\.(csv|tsv|parquet|jsonl?|xlsx|gz)\W*$", re.IGNORECASE)
_STRING_PREFIX = re.compile(r"(?![eE]')[A-Za-z]+&?")  # `x'ff'` has another type than `'ff'`, unlike `e'ff'`
# A word directly after a string, as in `'O'Brien'`, other than the keywords of `'a'as b` and the like.
_STRAY_WORD = re.compile(r"(?!(?:as|then|else|end|and|or)\b)\w", re.IGNORECASE)


def mask_literals(sql: str, adapter_type: str) -> str:
    """Mask strings, numbers, booleans and paths, and remove comments. Lines keep their numbers.

    An unescaped quote in a value makes later strings look like code. So if the quotes do not pair up,
    everything from the first string on is masked.
    """
    tokens = list(scan(sql, adapter_type))
    quoted = [token for token in tokens if token.kind in ("string", "unclosed")]
    if any(_shows_unpaired_quote(token, sql) for token in quoted):
        start = quoted[0].start
        return mask_literals(sql[:start], adapter_type) + STRING_MASK + "\n" * sql.count("\n", start)
    pieces, position, in_number = [], 0, False
    for token in tokens:
        if not in_number and (token.kind == "symbol" or (token.kind == "word" and not _is_boolean(token))):
            continue
        # `10L` and `10.0.0.1` are several tokens, but one value.
        in_number = (
            in_number and token.start == position and (token.kind in ("word", "number") or token.text == ".")
        )
        if not in_number:
            pieces += [sql[position : token.start], _masked(token)]
        position, in_number = token.end, in_number or token.kind == "number"
    return "".join(pieces) + sql[position:]


def _shows_unpaired_quote(token: Token, sql: str) -> bool:
    if token.kind == "unclosed":
        return not token.text.startswith("/*")
    return _STRAY_WORD.match(sql, token.end) is not None


def _is_boolean(token: Token) -> bool:
    return token.text.lower() in ("true", "false")


def _masked(token: Token) -> str:
    text, line_breaks = token.text, "\n" * token.text.count("\n")
    if token.kind == "string":
        prefix = _STRING_PREFIX.match(text)
        return (prefix[0] if prefix else "") + STRING_MASK + line_breaks
    if token.kind in ("comment", "unclosed"):
        return (" " if text.startswith("/*") else "") + line_breaks
    if token.kind == "quoted_name" and _LOOKS_LIKE_A_PATH.search(text):
        return text[0] + VALUE_MASK + text[-1] + line_breaks
    return VALUE_MASK if token.kind == "number" or _is_boolean(token) else text
