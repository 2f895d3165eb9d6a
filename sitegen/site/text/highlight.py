"""Syntax highlighting.

SQL and Jinja use a lexer of our own, which links refs and is much faster than Pygments. Other languages use
Pygments.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from html import escape

from markupsafe import Markup

_KEYWORDS = frozenset(
    """all alter and anti any as asc asof between by case cast create cross current default delete desc
    distinct drop else end escape except exclude exists false fetch filter first following for from full group
    grouping having ilike in inner insert intersect interval into is join last lateral left like limit
    materialized merge natural not null nulls offset on or order outer over partition pivot preceding qualify
    range recursive replace right row rows select semi set similar table tablesample then true try_cast
    unbounded union unnest unpivot update using values view when where window with within""".split()  # noqa: SIM905
)
_QUOTED_NAME = r""""[^"\n]*"|`[^`\n]*`"""
_NAME = rf"(?:{_QUOTED_NAME}|\w+)"
# Tags, comments and strings. Whatever is left open runs to the end, so that no input is scanned twice.
_ENCLOSED = r"""\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|\{\#.*?(?:\#\}|\Z)
    |--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^'\\]|\\'(?=\w)|\\\\?)*+'?"""
_TOKEN = re.compile(
    rf"\d[\d.]*\b|{_NAME}(?:\.{_NAME})*\(?|[\s,()=*+.]+|{_ENCLOSED}|.", re.VERBOSE | re.DOTALL
)
# A line, or as many as one token spans.
_LINE = re.compile(
    rf"""(?:[^\n"`'{{/-]+|{_QUOTED_NAME}|{_ENCLOSED}|[^\n])++\n*|\n+""", re.VERBOSE | re.DOTALL
)
_IN_JINJA = re.compile(r"""(\b(?:ref|source)\s*\([^()]*\))|('[^']*'|"[^"]*")|\b([\w.]+)(?=\()""")
_JINJA_KEYWORD = re.compile(r"^(\{%[-+]?\s*)(\w+)")
_QUOTED = re.compile(r"""(?<![=\s])\s*['"]([^'"=,]*)['"]""")
_VERSION = re.compile(r"""\bv(?:ersion)?\s*=\s*['"]?([\w.]+)""")
_PYGMENTS_CLASSES = {"Keyword": "k", "Comment": "c", "String": "s", "Number": "n", "Function": "f"}
_NO_LINKS: Mapping[str, str] = {}
# Markup makes code four times as long, so what follows this much of it is left plain.
_HIGHLIGHTED_LINES, _HIGHLIGHTED_CHARACTERS = 400, 20_000


class Highlighter:
    """Caches tokens and lines, since a project has few distinct words and compiled SQL repeats its source."""

    def __init__(self) -> None:
        self._token = lru_cache(maxsize=32_768)(_token)
        self._line = lru_cache(maxsize=8192)(self._unlinked)

    def highlight(
        self, code: str, language: str = "sql", links: Mapping[str, str] = _NO_LINKS, root: str = ""
    ) -> Markup:
        """`links` maps relations and `ref:`, `source:` and `macro:` names to URLs under `root`."""
        start = "\n".join(code[:_HIGHLIGHTED_CHARACTERS].split("\n")[:_HIGHLIGHTED_LINES])
        html = self._marked_up(start, language, links, root)
        return Markup(html + escape(code[len(start) :], quote=False))

    def _marked_up(self, code: str, language: str, links: Mapping[str, str], root: str) -> str:
        if language not in ("sql", "jinja"):
            return _with_pygments(code, language)
        if not links:
            return self._line(code)[0]
        names, html = links.keys(), []
        for line, tokens in map(self._line, _LINE.findall(code)):
            if 'class="j"' in line or not names.isdisjoint(tokens):
                line = "".join([self._linked(token, links, root) for token in tokens])
            html.append(line)
        return "".join(html)

    def _unlinked(self, code: str) -> tuple[str, list[str]]:
        tokens = _TOKEN.findall(code)
        return "".join(map(self._token, tokens)), tokens

    def _linked(self, token: str, links: Mapping[str, str], root: str) -> str:
        if token in links:
            return _link(root + links[token], token)
        return _jinja(token, links, root) if token[:2] in ("{{", "{%") else self._token(token)


def _token(token: str) -> str:
    if token[:2] in ("{{", "{%"):
        return _jinja(token, _NO_LINKS, "")
    if token[:2] in ("--", "/*", "{#"):
        return _span("c", token)
    if token[0] == "'":
        return _span("s", token)
    if token[0].isdigit():
        return _span("n", token)
    word = token.removesuffix("(")
    if word.lower() in _KEYWORDS:
        return _span("k", word) + token[len(word) :]
    if word != token and word.isidentifier():
        return _span("f", word) + "("
    return escape(token, quote=False)


def _jinja(tag: str, links: Mapping[str, str], root: str) -> str:
    parts = _IN_JINJA.split(tag)
    html = [_JINJA_KEYWORD.sub(lambda found: found[1] + _span("k", found[2]), escape(parts[0], quote=False))]
    for call, text, function, rest in zip(*[iter(parts[1:])] * 4, strict=True):
        if text:
            html.append(_span("s", text))
        else:
            url = _ref_url(call, links) if call else links.get(f"macro:{function}")
            html.append(_link(root + url, call or function) if url else escape(call or function, quote=False))
        html.append(escape(rest, quote=False))
    return f'<span class="j">{"".join(html)}</span>'


def _ref_url(call: str, links: Mapping[str, str]) -> str | None:
    key = f"{'source' if call.startswith('source') else 'ref'}:{'.'.join(_QUOTED.findall(call))}"
    version = _VERSION.search(call)
    return links.get(f"{key}.v{version[1]}" if version else key)


def _span(kind: str, text: str) -> str:
    return f'<span class="{kind}">{escape(text, quote=False)}</span>'


def _link(url: str, text: str) -> str:
    return f'<a href="{escape(url)}">{escape(text, quote=False)}</a>'


def _with_pygments(code: str, language: str) -> str:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        lexer = get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return escape(code, quote=False)
    html = []
    for token_type, text in lexer.get_tokens(code):
        kind = next((_PYGMENTS_CLASSES[part] for part in token_type if part in _PYGMENTS_CLASSES), None)
        html.append(_span(kind, text) if kind else escape(text, quote=False))
    return "".join(html)
