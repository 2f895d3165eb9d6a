"""Compiling and rendering templates. Each distinct text is compiled once."""

import threading
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from types import CodeType
from typing import Any

import jinja2

from sitegen.errors import SitegenError
from sitegen.templating.jinja.basics import Modules
from sitegen.templating.jinja.errors import explain
from sitegen.templating.jinja.observed import Observed
from sitegen.templating.jinja.pieces import Piece, split
from sitegen.templating.jinja.sandbox import LenientUndefined, NativeSandbox, Sandbox


def has_jinja(text: str) -> bool:
    return "{" in text and ("{{" in text or "{%" in text or "{#" in text)


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.observed = Observed()


class Templates:
    """Compiles each distinct text once. The code is shared by the parsing pass and the running pass."""

    def __init__(self) -> None:
        self._environments = {
            (native, lenient): (NativeSandbox if native else Sandbox)(
                LenientUndefined if lenient else jinja2.Undefined
            )
            for native in (False, True)
            for lenient in (False, True)
        }
        self._thread = _ThreadState()
        self.has_varied = False  # a render has read the clock or drawn a random value
        standard = self._environments[False, False]
        self.globals: Mapping[str, object] = {
            **standard.globals,
            "lipsum": self._uncacheable(jinja2.utils.generate_lorem_ipsum),
            "modules": Modules(self.mark_varied),
        }
        for environment in self._environments.values():
            environment.filters["random"] = self._uncacheable(jinja2.filters.do_random)
        self._split: dict[tuple[str, bool], Sequence[str | Piece]] = {}
        self._code: dict[tuple[str, bool], CodeType] = {}
        self._templates: dict[tuple[str, bool, bool], jinja2.Template] = {}

    @property
    def observed(self) -> Observed:
        return self._thread.observed

    def observe(self) -> Observed:
        """Start a new record of what this thread's renders read, and return it."""
        self._thread.observed = Observed()
        return self._thread.observed

    def mark_uncacheable(self) -> None:
        self.observed.is_repeatable = False

    def note_varied(self) -> None:
        self.has_varied = True

    def mark_varied(self) -> None:
        self.note_varied()
        self.mark_uncacheable()

    def _uncacheable(self, function: Callable[..., object]) -> Callable[..., object]:
        @wraps(function)
        def call(*args: object, **kwargs: object) -> object:
            self.mark_varied()
            return function(*args, **kwargs)

        return call

    def get(self, text: str, native: bool = False, lenient: bool = False) -> jinja2.Template:
        template = self._templates.get((text, native, lenient))
        if template is None:
            environment = self._environments[native, lenient]
            code = self._code.get((text, native))
            if code is None:
                code = self._code[text, native] = _compile(environment, text)
            template = self._templates[text, native, lenient] = jinja2.Template.from_code(
                environment, code, {}
            )
        return template

    def render(
        self, text: str, scope: Mapping[str, object], native: bool = False, lenient: bool = False
    ) -> Any:
        """Render `text`. An error that has no path yet has a line number relative to `text`."""
        if not has_jinja(text):
            return text
        output: list[Any] = []
        for piece in self._pieces(text, native):
            if isinstance(piece, str):
                output.append(piece)
                continue
            template = None
            try:
                if piece.function and callable(function := scope.get(piece.function)):
                    value = function(*piece.strings.values())
                    output.append(value if native else str(value))
                else:
                    template = self.get(piece.template, native, lenient)
                    context = template.new_context(scope, shared=True)  # type: ignore[arg-type]
                    context.vars.update(piece.strings)
                    output += template.root_render_func(context)
            except Exception as error:
                explained = explain(error, template)
                if explained.path is None:
                    within = 1 if piece.function else explained.line or 1
                    explained.line = within + text.count("\n", 0, piece.offset)
                raise explained from None
        return self._environments[native, lenient].concat(output)

    def _pieces(self, text: str, native: bool) -> Sequence[str | Piece]:
        if (text, native) not in self._split:
            pieces = split(text)
            try:
                for piece in pieces or ():
                    if isinstance(piece, Piece) and not piece.function:
                        self.get(piece.template, native)
            except SitegenError:  # compile the whole text, to report the error at its real line
                pieces = None
            self._split[text, native] = [Piece(0, text, {})] if pieces is None else pieces
        return self._split[text, native]


def _compile(environment: jinja2.Environment, text: str) -> CodeType:
    try:
        return environment.compile(text)
    except jinja2.TemplateSyntaxError as error:
        raise SitegenError(f"The Jinja is not valid: {error.message}", line=error.lineno) from None
    except (RecursionError, SyntaxError, MemoryError):
        raise SitegenError("The Jinja nests too deeply to compile.", line=1) from None
