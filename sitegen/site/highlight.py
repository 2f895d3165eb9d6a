"""Code as HTML. SQL and its Jinja have a lexer of their own here: it links refs, and is many times quicker
than Pygments, which colours the other languages."""

import re
from collections.abc import Mapping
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
_NAME = r"""(?:"[^"\n]*"|`[^`\n]*`|\w+)"""
# Whatever is left open runs to the end, so that no input is scanned twice.
_TOKEN = re.compile(
    rf"""\d[\d.]*\b|{_NAME}(?:\.{_NAME})*\(?|[\s,()=*+.]+
    |\{{\{{.*?(?:\}}\}}|\Z)|\{{%.*?(?:%\}}|\Z)|\{{\#.*?(?:\#\}}|\Z)
    |--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^'\\]|\\'(?=\w)|\\\\?)*+'?|.""",
    re.VERBOSE | re.DOTALL,
)
_IN_JINJA = re.compile(r"""(\b(?:ref|source)\s*\([^()]*\))|('[^']*'|"[^"]*")|\b([\w.]+)(?=\()""")
_JINJA_KEYWORD = re.compile(r"^(\{%[-+]?\s*)(\w+)")
_QUOTED = re.compile(r"""(?<![=\s])\s*['"]([^'"=,]*)['"]""")
_VERSION = re.compile(r"""\bv(?:ersion)?\s*=\s*['"]?([\w.]+)""")
_PYGMENTS_CLASSES = {"Keyword": "k", "Comment": "c", "String": "s", "Number": "n", "Function": "f"}
_NO_LINKS: Mapping[str, str] = {}


class Highlighter(dict[str, str]):
    """Remembers each token's HTML, since a project uses the same few words over and over."""

    def highlight(self, code: str, language: str = "sql", links: Mapping[str, str] = _NO_LINKS) -> Markup:
        """`links` gives the URL for a relation as SQL names it, for `ref:NAME` and for `macro:NAME`."""
        if language not in ("sql", "jinja"):
            return Markup(_with_pygments(code, language))
        tokens = _TOKEN.findall(code)
        if not links:
            return Markup("".join(map(self.__getitem__, tokens)))
        linked = {token: _link(links[token], token) for token in links.keys() & tokens}
        if "{{" in code or "{%" in code:
            linked |= {token: _jinja(token, links) for token in tokens if token[:2] in ("{{", "{%")}
        return Markup("".join([linked.get(token) or self[token] for token in tokens]))

    def __missing__(self, token: str) -> str:
        self[token] = html = _token(token)
        return html


def _token(token: str) -> str:
    if token[:2] in ("{{", "{%"):
        return _jinja(token, _NO_LINKS)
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


def _jinja(tag: str, links: Mapping[str, str]) -> str:
    parts = _IN_JINJA.split(tag)
    html = [_JINJA_KEYWORD.sub(r'\1<span class="k">\2</span>', escape(parts[0], quote=False))]
    for call, text, function, rest in zip(*[iter(parts[1:])] * 4, strict=True):
        if text:
            html.append(_span("s", text))
        else:
            url = _ref_url(call, links) if call else links.get(f"macro:{function.rpartition('.')[2]}")
            html.append(_link(url, call or function) if url else escape(call or function, quote=False))
        html.append(escape(rest, quote=False))
    return f'<span class="j">{"".join(html)}</span>'


def _ref_url(call: str, links: Mapping[str, str]) -> str | None:
    names = _QUOTED.findall(call)
    name = ".".join(names if call.startswith("source") else names[-1:])
    version = _VERSION.search(call)
    return links.get(f"ref:{name}.v{version[1]}" if version else f"ref:{name}")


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
