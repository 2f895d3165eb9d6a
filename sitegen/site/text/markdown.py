"""Rendering descriptions as GitHub-flavoured Markdown, sanitised and adapted to the page."""

import re
from collections.abc import Mapping
from html import escape, unescape
from html.parser import HTMLParser
from urllib.parse import quote, unquote

import cmarkgfm
import nh3
from cmarkgfm.cmark import Options
from markupsafe import Markup

from sitegen.site.language.messages import _, pgettext
from sitegen.site.text.highlight import Highlighter

_TAGS = """a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img input ins kbd li mark
ol p pre q s samp small span strong sub summary sup table tbody td tfoot th thead tr u ul var"""
_CLEANER = nh3.Cleaner(
    tags=set(_TAGS.split()),
    attributes={
        "*": set(),
        "a": {"href", "title", "id", "name"},
        "details": {"open"},
        "img": {"src", "alt", "title", "width", "height"},
        "input": {"checked"},
        "li": {"id"},
        "ol": {"start"},
        "pre": {"lang"},
        "td": {"align", "colspan", "rowspan"},
        "th": {"align", "colspan", "rowspan"},
    },
    url_schemes={"http", "https", "mailto"},
    link_rel=None,
)
_OPTIONS = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES  # raw HTML is left to the cleaner
_NEEDS_REWRITING = re.compile(r"<(?:a|h\d|img|input|pre|table|li id)\b")
# Most descriptions are one line of plain words, a few of them in code or bold, and need no parser.
_SIMPLE = re.compile(
    r"""(?![\d ]|.*www\.)(?:(?:[^\W_]++(?:_[^\W_]++)*+|`\w++`|\*\*[^\W_]++(?:[_ ][^\W_]++)*+\*\*)
    (?:[,.;?)]*+(?:\ \(?|\Z)|[-'/、。](?=[^\W_]|\Z)))++(?<!\ )""",
    re.VERBOSE,
)
_CJK = re.compile("[\u1100-\u11ff\u2e80-\u9fff\uac00-\ud7ff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
# A single `*` is left alone: in `単価*(1+税率)*数量` it multiplies.
_MARK_IN_WORD = re.compile(r"(?<=([^\s*~\\]))(?:\*{2,}|~~)(?=([^\s*~]))")
_LETTER = "\ufdd0"  # a noncharacter, which the parser takes for neither punctuation nor a space
_TARGET = re.compile(r'<(?:a|img)(?: \w+="[^"]*")*? (?:href|src)="([^"]*)"')
_BLOCK_EDGE = re.compile(r"</?(?:p|h\d|li|td|th|br|div|pre|dt|dd|summary)\b[^<>]*>")
_TAG = re.compile(r'<(?:[^>"]|"[^"]*")*>')
_ELSEWHERE = re.compile(r"https?://|mailto:|//", re.IGNORECASE)


def plain_text(markdown: str) -> str:
    """Return the text without markup, on one line."""
    if not markdown or _SIMPLE.fullmatch(markdown):
        return markdown.replace("`", "").replace("**", "")
    return " ".join(unescape(_TAG.sub("", _BLOCK_EDGE.sub(" ", _sanitised(markdown)))).split())


def summary(markdown: str, length: int = 160) -> str:
    """Return the first paragraph that is not a heading, as one short line."""
    paragraphs = markdown.strip().split("\n\n")
    text = plain_text(next((text for text in paragraphs if not text.startswith("#")), paragraphs[0]))
    return shortened(text, length)


def shortened(text: str, length: int) -> str:
    """Shorten the text, cutting at a space if there is one nearby."""
    if len(text) <= length:
        return text
    space = text.rfind(" ", length - 20, length)
    return text[: space if space > 0 else length - 1].rstrip() + "…"


def links_in(markdown: str) -> list[str]:
    """Return the targets of explicit links and images. Bare URLs may be left out."""
    if "]" not in markdown and "<" not in markdown:
        return []
    return [unescape(target) for target in _TARGET.findall(_sanitised(markdown))]


def to_html(markdown: str, links: Mapping[str, str], level: int, highlighter: Highlighter) -> Markup:
    """Render Markdown. `links` gives the URL of each local target that exists; headings start at `level`."""
    if _SIMPLE.fullmatch(markdown):
        return Markup(f"<p>{_wrapped(_wrapped(markdown, '`', 'code'), '**', 'strong')}</p>")
    html = _sanitised(markdown)
    if _NEEDS_REWRITING.search(html):
        html = _HtmlRewriter(links, level, highlighter).rewrite(html)
    return Markup(html.rstrip())


def _wrapped(text: str, mark: str, tag: str) -> str:
    pieces = text.split(mark)
    pieces[1::2] = [f"<{tag}>{piece}</{tag}>" for piece in pieces[1::2]]
    return "".join(pieces)


def _sanitised(markdown: str) -> str:
    padded = markdown if markdown.isascii() else _MARK_IN_WORD.sub(_padded, markdown)
    html = cmarkgfm.github_flavored_markdown_to_html(padded, _OPTIONS)
    return _CLEANER.clean(html.replace(_LETTER, "").replace(quote(_LETTER), ""))


def _padded(mark: re.Match[str]) -> str:
    """Part `**` from the punctuation beside it, in Korean and Japanese.

    CommonMark ends bold after punctuation only if a space follows, and `**「確定値」**です` has none.
    """
    if not _CJK.search(mark[1] + mark[2]):
        return mark[0]
    before, after = ("" if side.isalnum() or side == "_" else _LETTER for side in mark.groups())
    return before + mark[0] + after


def _start(tag: str, attributes: Mapping[str, str]) -> str:
    return f"<{tag}" + "".join(f' {name}="{escape(value)}"' for name, value in attributes.items()) + ">"


class _HtmlRewriter(HTMLParser):
    """Rewrites sanitised HTML: drops broken links, turns remote images into links and renumbers headings.

    Everything that it writes is escaped again.
    """

    def __init__(self, links: Mapping[str, str], level: int, highlighter: Highlighter) -> None:
        super().__init__()
        self._links, self._level, self._highlighter = links, level, highlighter
        self._html: list[str] = []
        self._outline: list[str] = []  # the author's open headings
        self._heading = (0, "")  # where the current one starts, and its words so far
        self._language = ""
        self._in_link = False
        self._ids: set[str] = set()
        self._jumps: dict[int, str] = {}  # links within the text, whose targets may come later

    def rewrite(self, html: str) -> str:
        self.feed(html)
        self.close()
        for place, name in self._jumps.items():
            self._html[place] = _start("a", {"href": f"#d-{name}"} if name in self._ids else {})
        return "".join(self._html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if name := attributes.pop("id", "") or attributes.pop("name", ""):
            self._html.append(_start("span", self._claim(name)) + "</span>" if tag == "a" else "")
            attributes |= {} if tag == "a" else self._claim(name)
        if tag == "a":
            self._start_link(attributes)
        elif tag == "img":
            self._html.append(self._image(attributes))
        elif tag == "input":
            label, checked = escape(pgettext("a task", "Done")), " checked" * ("checked" in attributes)
            self._html.append(f'<input type="checkbox" disabled aria-label="{label}"{checked}>')
        elif tag in ("pre", "table"):
            self._language = attributes.get("lang", "").lower()
            self._html.append(f'<{tag} tabindex="0">')  # it may scroll
        elif re.fullmatch(r"h\d", tag):
            self._outline = [*(heading for heading in self._outline if heading < tag), tag]
            self._heading = (len(self._html), "")
            self._html.append("")
        else:
            self._html.append(_start(tag, attributes))

    def handle_endtag(self, tag: str) -> None:
        if tag == "a":
            self._in_link = False
        elif tag == "pre":
            self._language = ""
        elif re.fullmatch(r"h\d", tag):
            place, words = self._heading
            tag = f"h{min(6, self._level + len(self._outline) - 1)}"
            name = re.sub(r"[^\w\- ]", "", words.strip().lower()).replace(" ", "-")
            self._html[place] = _start(tag, self._claim(name))
        self._html.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        self._heading = (self._heading[0], (self._heading[1] + data)[:200])
        if self._language:
            self._html.append(str(self._highlighter.highlight(data, self._language)))
        else:
            self._html.append(escape(data, quote=False))

    def _claim(self, name: str) -> dict[str, str]:
        """Return the `id` attribute for an author's anchor, prefixed so that it cannot clash with the
        theme's.
        """
        taken = name in self._ids
        self._ids.add(name)
        return {} if taken else {"id": f"d-{name}"}

    def _start_link(self, attributes: dict[str, str]) -> None:
        self._in_link = True
        target = attributes.pop("href", "")
        if _ELSEWHERE.match(target):
            attributes |= {"href": target, "rel": "noopener noreferrer"}
        elif target in self._links:
            attributes["href"] = self._links[target]
        elif target.startswith("#"):
            self._jumps[len(self._html)] = unquote(target[1:])
        self._html.append(_start("a", attributes))

    def _image(self, attributes: dict[str, str]) -> str:
        source = attributes.get("src", "")
        if source in self._links:
            return _start("img", {"alt": ""} | attributes | {"src": self._links[source], "loading": "lazy"})
        label = escape(attributes.get("alt") or _("Image"))
        if self._in_link or not _ELSEWHERE.match(source):
            return f'<span class="absent-image">{label}</span>'
        return f'<a class="absent-image" href="{escape(source)}" rel="noopener noreferrer">{label}</a>'
