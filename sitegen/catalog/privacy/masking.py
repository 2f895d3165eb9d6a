"""SQL without its literals and comments. It needs no parser, so it also works on SQL that is broken."""

import re

from sitegen.lineage.dialects import DialectRules, rules_for

STRING_MASK = "'…'"
VALUE_MASK = "…"
_LOOKS_LIKE_A_PATH = re.compile(r"[/\\]|\.(csv|tsv|parquet|jsonl?|xlsx|gz)\W*$", re.IGNORECASE)
_COMMENT_MARK = re.compile(r"/\*|\*/")


def mask_literals(sql: str, adapter_type: str) -> str:
    """Strings, numbers, booleans and paths become a mask and comments go. Lines keep their numbers.

    A value with a quote in it turns the text after it inside out. Where quotes do not pair up, all that
    follows the first string is masked.
    """
    lexer = _lexer(rules_for(adapter_type))
    pieces: list[str] = []
    first_string: tuple[int, int] | None = None  # its place in `pieces` and in `sql`
    position = 0
    while token := lexer.search(sql, position):
        pieces.append(sql[position : token.start()])
        kind = token.lastgroup
        end = _comment_end(sql, token.end()) if kind == "block" else token.end()
        if kind in ("string", "unclosed"):
            first_string = first_string or (len(pieces), token.start())
            if kind == "unclosed" or _runs_into_a_word(sql, end):
                kept, start = first_string
                return "".join(pieces[:kept]) + STRING_MASK + "\n" * sql.count("\n", start)
        pieces.append(_masked(kind, sql[token.start() : end]))
        position = end
    return "".join(pieces) + sql[position:]


def _lexer(rules: DialectRules) -> re.Pattern[str]:
    def quoted(mark: str, has_backslashes: bool) -> str:
        character = rf"[^{mark}\\]|\\." if has_backslashes else f"[^{mark}]"
        return f"{mark}(?:{character}|{mark}{mark})*+{mark}"

    strings = [
        r"(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?P=tag)",
        "[eE]" + quoted("'", has_backslashes=True),
        quoted("'", rules.backslash_escapes),
    ]
    names = [quoted("`", has_backslashes=False)]
    if rules.quote == "`":  # then double quotes make strings
        strings = [
            r"'''(?:\\.|[^\\])*?'''",
            r'"""(?:\\.|[^\\])*?"""',
            *strings,
            quoted('"', has_backslashes=True),
        ]
    else:
        names.append(quoted('"', has_backslashes=False))
    line_comments = "|".join(["--", *rules.other_comments])
    return re.compile(
        rf"(?P<line>(?:{line_comments})[^\n]*)|(?P<block>/\*)"
        rf"|(?P<string>{'|'.join(strings)})|(?P<name>{'|'.join(names)})"
        r"""|(?P<unclosed>['"`]|\$(?:[^\W\d]\w*)?\$)"""
        r"|(?P<value>\.?\d(?:[eE][-+]\d|[\w.])*|(?i:true|false)\b)|(?P<word>[^\W\d][\w$]*)",
        re.DOTALL,
    )


def _comment_end(sql: str, position: int) -> int:
    """Comments are taken to nest. Where they do not, that only hides more."""
    depth = 1
    for mark in _COMMENT_MARK.finditer(sql, position):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return len(sql)


def _runs_into_a_word(sql: str, end: int) -> bool:
    """As `'O'Brien'` does. Nobody leaves out the space after a string, short of `'a'as b`."""
    return (
        re.match(r"(?!as\b|then\b|else\b|end\b|and\b|or\b)\w", sql[end : end + 5], re.IGNORECASE) is not None
    )


def _masked(kind: str | None, text: str) -> str:
    if kind == "word" or (kind == "name" and not _LOOKS_LIKE_A_PATH.search(text)):
        return text
    mask = {"string": STRING_MASK, "value": VALUE_MASK, "name": text[0] + VALUE_MASK + text[0], "block": " "}
    return mask.get(kind or "", "") + "\n" * text.count("\n")
