"""Bringing a `.po` file up to date with the messages in sitegen's code and in the themes."""

import ast
import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import jinja2
from babel.messages.catalog import Catalog
from babel.messages.extract import extract
from babel.messages.pofile import write_po

from sitegen.errors import SitegenError
from sitegen.files import read_text, write_atomically
from sitegen.site.language.catalogs import FOLDER, check_code, forms_of, read_catalog
from sitegen.site.language.templates import Marked, marked_message
from sitegen.site.settings import DEFAULT_THEME

_PACKAGE = Path(__file__).parent.parent.parent
_SCRIPT_FUNCTIONS: Any = {"_": None, "ngettext": (1, 2), "pgettext": ((1, "c"), 2)}
# Babel's stand-ins and time stamps, which would only make noise in a diff.
_NOISE = re.compile(
    rb'^"(POT-Creation-Date|Generated-By|.*(PROJECT VERSION|EMAIL@ADDRESS|YEAR-MO-DA|LL@li.org)).*\n', re.M
)
_HEADER = """\
# The messages of sitegen's site. `sitegen docs messages` brings this file up to date.
# Keep each {placeholder} and <tag>, in any order."""


def update_catalog(path: Path) -> tuple[int, int]:
    """Create or update the file. Return how many messages it has, and how many of them lack a translation."""
    check_code(path)
    if path.resolve().parent.name != FOLDER:
        raise SitegenError(f"A catalog must be in the {FOLDER}/ folder of a theme.", str(path))
    old = read_catalog(path) if path.exists() else Catalog(path.stem, header_comment=_HEADER)
    new = extract_messages(path.resolve().parent.parent, path.stem)
    new.header_comment, new.mime_headers = old.header_comment, old.mime_headers
    for message in new:
        known = old.get(message.id, message.context) if message.id else None
        if known and known.id == message.id:
            message.string, message.user_comments = known.string, known.user_comments
            message.flags |= known.flags & {"fuzzy"}
        message.flags -= {"python-format"}  # Babel takes "5% of" for one
    written = BytesIO()
    write_po(written, new, width=0, include_lineno=False)
    write_atomically(path, _NOISE.sub(b"", written.getvalue()).rstrip() + b"\n")
    return len(new), sum(each.fuzzy or not all(forms_of(each.string)) for each in new if each.id)


def extract_messages(theme: Path, code: str = "en") -> Catalog:
    catalog = Catalog(code, fuzzy=False)
    for name, path in _sources(theme):
        for context, english in _marked_in(name, path):
            id = tuple(english) if len(english) > 1 else english[0]
            if (other := catalog.get(id, context or None)) and other.id != id:
                raise SitegenError(f"'{english[0]}' is used with two different plurals.", name)
            catalog.add(id, locations=[(name, 0)], context=context or None)
    return catalog


def _sources(theme: Path) -> Iterator[tuple[str, Path]]:
    places = [(root, pattern) for root in (DEFAULT_THEME, theme) for pattern in ("**/*.html", "**/*.js")]
    for root, pattern in dict.fromkeys(
        [*places, (_PACKAGE, "site/**/*.py"), (_PACKAGE, "site/**/*.js"), (_PACKAGE, "cli/*.py")]
    ):
        yield from ((path.relative_to(root).as_posix(), path) for path in sorted(root.glob(pattern)))


def _marked_in(name: str, path: Path) -> Iterator[Marked]:
    text = read_text(path, name)
    if path.suffix == ".html":
        try:
            calls = jinja2.Environment().parse(text).find_all(jinja2.nodes.Call)
        except jinja2.TemplateSyntaxError as error:
            raise SitegenError(f"The template cannot be read: {error.message}", name, error.lineno) from None
        yield from filter(None, map(marked_message, calls))
    elif path.suffix == ".py":
        yield from _marked_in_python(text)
    else:
        options = {"jsx": False, "parse_template_string": True}
        for found in extract("javascript", BytesIO(text.encode()), _SCRIPT_FUNCTIONS, (), options):
            yield Marked(found[3] or "", forms_of(found[1]))


def _marked_in_python(text: str) -> Iterator[Marked]:
    """Babel's extractor misses a call inside an f-string before Python 3.12."""
    calls = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        literals = [each.value if isinstance(each, ast.Constant) else None for each in call.args]
        match call.func.id if isinstance(call.func, ast.Name) else "", literals:
            case "_" | "N_", [str(message)]:
                yield Marked("", [message])
            case "pgettext" | "Np_", [str(context), str(message)]:
                yield Marked(context, [message])
            case "ngettext" | "Nn_", [str(singular), str(plural), *_]:
                yield Marked("", [singular, plural])
