"""Pages to HTML, through the theme's templates."""

import traceback
from base64 import b64encode
from collections.abc import Callable, Mapping
from functools import lru_cache
from hashlib import sha256
from typing import TypeVar
from urllib.parse import quote

import jinja2
import msgspec
from markupsafe import Markup

from sitegen.catalog.details import as_text
from sitegen.catalog.entries import Test
from sitegen.errors import SitegenError
from sitegen.plurals import counted
from sitegen.site.badges import badge_url
from sitegen.site.browse.lists import other_pages
from sitegen.site.drawing import charts, history
from sitegen.site.drawing.diagram import draw, draw_best
from sitegen.site.drawing.neighbourhood import Neighbourhoods
from sitegen.site.feeds import feed_url
from sitegen.site.language.messages import (
    ENGLISH,
    Language,
    _,
    ngettext,
    number,
    pgettext,
    plural_rule,
    speaking,
)
from sitegen.site.language.scripts import MESSAGES_URL
from sitegen.site.links import explorer_url, problem_anchor, source_explorer_url, url_part
from sitegen.site.pages.neighbourhood import NEIGHBOURS_DRAWN
from sitegen.site.pages.nodes import NodePage
from sitegen.site.pages.page import Page
from sitegen.site.plan import Site
from sitegen.site.rendering.column_links import column_links
from sitegen.site.rendering.environment import theme_environment
from sitegen.site.text import ageing, data_words, formatting, node_words, status_words
from sitegen.site.text.catalog_words import DETAIL_LABELS, entry_in_words, test_title
from sitegen.site.text.highlight import Highlighter
from sitegen.site.text.markdown import summary, to_html
from sitegen.site.urls import (
    COLUMNS_PER_PAGE,
    SECTIONS,
    anchor_of_test,
    column_anchor,
    json_url,
    listing_url,
    root_of,
)

Argument = TypeVar("Argument")
T = TypeVar("T")

_NO_LINKS: Mapping[str, str] = {}
_cached = lru_cache(maxsize=4096)  # many pages repeat the same values


class ThemeTemplates(msgspec.Struct, frozen=True):
    """The theme's templates by name. They are read once, so that every process sees the same."""

    sources: tuple[tuple[str, str], ...]
    project_folder: str = ""  # of a project's own theme, as errors should name it
    overridden: frozenset[str] = frozenset()
    language: Language = ENGLISH


class Renderer:
    def __init__(self, templates: ThemeTemplates) -> None:
        self._templates = templates
        self._highlighter = Highlighter()
        self._plain_prose = _cached(self._prose)
        self._environment = theme_environment(
            dict(templates.sources), not templates.overridden, templates.language
        )
        self._environment.filters |= self._filters()
        with speaking(templates.language):
            self._environment.globals |= self._globals()
        self._root = ""  # of the page being rendered

    def prepare(self) -> None:
        """Compile the templates that most pages need."""
        for name in ("node.html", "base.html"):
            self._guarded(name, self._environment.get_template, name)

    def render(self, site: Site, page: Page) -> bytes:
        self._root = root_of(page.url)
        values = {"site": site, "root": self._root, "url": page.url, "node_id": "", **page.values}
        template = self._guarded(page.template, self._environment.get_template, page.template)
        return self._guarded(page.template, template.render, values).encode()

    def render_node(self, site: Site, page: NodePage) -> bytes:
        with speaking(self._templates.language):
            entry = entry_in_words(page.entry)
        rows = entry.columns[:COLUMNS_PER_PAGE]
        values = msgspec.structs.asdict(page) | {"entry": entry, "node_id": entry.id, "rows": rows}
        return self.render(site, Page(page.url, "node.html", values))

    def _guarded(self, name: str, call: Callable[[Argument], T], argument: Argument) -> T:
        """Call it in the site's language. With a project's theme, a failure is an error in its template."""
        try:
            with speaking(self._templates.language):
                return call(argument)
        except Exception as error:
            if not self._templates.overridden:
                raise
            frames = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
            theirs = [frame for frame in frames if frame[0] in self._templates.overridden]
            name, line = theirs[-1] if theirs else (name, None)
            cause = f"The template cannot be rendered: {getattr(error, 'message', None) or error}"
            path = f"{self._templates.project_folder}/templates/{name}"
            raise SitegenError(cause).at(path, line, dict(self._templates.sources).get(name)) from None

    def _filters(self) -> dict[str, Callable[..., object]]:
        numbers = _cached(lambda last: "\n".join(map(str, range(1, last + 1))))
        return {
            # `pass_context` stops Jinja from folding a constant URL, which differs from page to page.
            "page": jinja2.pass_context(lambda context, url: self._root + url),
            "column_links": lambda *arguments: column_links(self._root, *arguments),
            "csp_hash": lambda text: f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}",
            "by_column": _by_column,
            "reasons_for_no_result": _reasons_for_no_result,
            "line_numbers": lambda code: numbers(code.count("\n") + 1),
            "type_name": _cached(formatting.type_name),
            "field_type": node_words.field_type,
            "markdown": self._markdown,
            "highlight": self._highlight,
            "summary": summary,
            "text": as_text,
            "test_title": test_title,
            "number": number,
            "counted": counted,  # English only, for themes that use it
            "full_stop": formatting.full_stop,
            "plural_form": lambda count, rule: plural_rule(rule)(count),
            "tallied": status_words.tallied,
            "breakable": _cached(formatting.breakable),
            "duration": _cached(formatting.duration),
            "size": formatting.size,
            "percent": formatting.percent,
            "moment": formatting.moment,
            "date": formatting.date,
            "failures": status_words.failures,
            "reach": node_words.reach,
            "ages": ageing.attributes,
            "result_ageing": ageing.ageing_of_result,
            "column_anchor": _cached(column_anchor),
            "test_anchor": anchor_of_test,
            "problem_anchor": problem_anchor,
            "json_url": json_url,
            "badge_url": badge_url,
            "url_part": _cached(url_part),
            "file_url": lambda path, pattern: pattern.replace("{path}", quote(path)),
        }

    def _globals(self) -> dict[str, object]:
        return {
            "_": _,  # these three are called only for a message that is not a literal
            "pgettext": pgettext,
            "ngettext": ngettext,
            "LANGUAGE": self._templates.language.tag,
            "MESSAGES_URL": MESSAGES_URL if self._templates.language.translations else "",
            "DETAILS": DETAIL_LABELS,
            "STATUS": dict(status_words.STATUS_WORDS),
            "BUILD": dict(status_words.BUILD_WORDS),
            "FRESHNESS": dict(status_words.FRESHNESS_WORDS),
            "VERDICT": dict(status_words.VERDICT_WORDS),
            "MAY_BE_STALE": _(ageing.MAY_BE_STALE),
            "KIND": dict(node_words.KIND_WORDS),
            "FACET": {listing_url(name): word for name, word in node_words.FACET_WORDS.items()},
            "CHANGE": dict(node_words.CHANGE_WORDS),
            "DATA_WORDS": data_words,
            "SECTIONS": SECTIONS,
            "RUN": dict(status_words.RUN_WORDS),
            "NEIGHBOURS_DRAWN": NEIGHBOURS_DRAWN,
            "listing_url": _cached(listing_url),
            "feed_url": feed_url,
            "explorer_url": explorer_url,
            "source_explorer_url": source_explorer_url,
            "other_pages": other_pages,
            "draw": draw,
            "draw_best": draw_best,
            "draw_neighbourhood": Neighbourhoods().draw,
            "segments": charts.segments,
            "gauge": charts.gauge,
            "strip": history.strip,
            "line_chart": history.line_chart,
            "ageing": ageing.ageing,
            "tally_ageing": ageing.tally_attributes,
        }

    def _markdown(self, text: str, links: Mapping[str, str] = _NO_LINKS, level: int = 3) -> Markup:
        if not links:
            return self._plain_prose(text, level)
        return self._prose(text, level, {target: self._root + url for target, url in links.items()})

    def _prose(self, text: str, level: int, links: Mapping[str, str] = _NO_LINKS) -> Markup:
        language = formatting.language_of(text)
        attribute = f' lang="{language}"' if language else ""
        return Markup(f'<div class="prose"{attribute}>{to_html(text, links, level, self._highlighter)}</div>')

    def _highlight(self, code: str, language: str = "sql", links: Mapping[str, str] = _NO_LINKS) -> Markup:
        return self._highlighter.highlight(code, language, links, self._root)


def _reasons_for_no_result(tests: list[Test]) -> dict[tuple[str, str], int]:
    """Count the tests that are outdated or not run, by status and note."""
    found: dict[tuple[str, str], int] = {}
    for test in tests:
        if test.outcome.reason and test.outcome.status in ("outdated", "not_run"):
            key = test.outcome.status, test.outcome.note
            found[key] = found.get(key, 0) + 1
    return found


def _by_column(tests: list[Test]) -> dict[str, list[Test]]:
    found: dict[str, list[Test]] = {}
    for test in tests:
        if test.column:
            found.setdefault(test.column, []).append(test)
    return found
