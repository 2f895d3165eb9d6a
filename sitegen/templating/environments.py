"""The sandboxed Jinja environments, and templates compiled once for all of them."""

import ast
import re
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from itertools import chain, islice
from types import CodeType, ModuleType
from typing import Any, NoReturn

import jinja2
from jinja2.nativetypes import NativeCodeGenerator
from jinja2.sandbox import SandboxedEnvironment

from sitegen.errors import SitegenError
from sitegen.templating.basics import Modules
from sitegen.templating.observed import Observed
from sitegen.templating.pieces import Piece, split

MAX_RESULT_SIZE = 10_000_000
_WRONG_CALL = re.compile(r"(?:\w+\.)?([a-z]\w*)\(\) ((?:missing|got|takes) .*)")


class LenientUndefined(jinja2.ChainableUndefined):
    """An undefined value that can be called and indexed, since it may be defined when the node runs."""

    __slots__ = ()

    def __call__(self, *args: Any, **kwargs: Any) -> "LenientUndefined":  # type: ignore[override]
        return self

    # The sandbox reads these attributes of everything that it calls.
    unsafe_callable = alters_data = False
    jinja_pass_arg = None


def _size_of_result(operator: str, left: Any, right: Any) -> int:
    if operator == "**":
        return (abs(left).bit_length() - 1) * right if isinstance(left, int) and isinstance(right, int) else 0
    items, times = (right, left) if isinstance(left, int) else (left, right)
    return len(items) * times if isinstance(items, str | list | tuple) and isinstance(times, int) else 0


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def __init__(self, undefined: type[jinja2.Undefined] = jinja2.Undefined) -> None:
        super().__init__(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], undefined=undefined)
        self.filters |= dict.fromkeys(("as_text", "as_bool", "as_number", "as_native"), lambda value: value)
        self.filters["is_list"] = lambda value: isinstance(value, list)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return not isinstance(value, ModuleType) and super().is_safe_attribute(obj, attr, value)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if _size_of_result(operator, left, right) > MAX_RESULT_SIZE:
            raise SitegenError(
                f"The result of `{operator}` would be past the limit of {MAX_RESULT_SIZE:,} items or bits."
            )
        return super().call_binop(context, operator, left, right)

    def unsafe_undefined(self, obj: Any, attribute: str) -> NoReturn:
        raise SitegenError(f"Templates may not use the attribute '{attribute}'.")


class _NativeSandbox(_Sandbox):
    """For YAML values: a template that outputs a single value gives that value, not its text."""

    code_generator_class = NativeCodeGenerator

    def __init__(self, undefined: type[jinja2.Undefined] = jinja2.Undefined) -> None:
        super().__init__(undefined)
        self.filters["as_text"] = str
        for name, wanted in (("as_bool", (bool,)), ("as_number", (int, float)), ("as_native", ())):
            self.filters[name] = _converter(name, wanted)

    @staticmethod
    def concat(pieces: Iterable[Any]) -> Any:
        pieces = iter(pieces)
        head = list(islice(pieces, 2))
        if len(head) == 1 and not isinstance(head[0], jinja2.Undefined):
            return head[0]
        return "".join(map(str, chain(head, pieces)))


def _converter(name: str, wanted: tuple[type, ...]) -> Any:
    # Taking the context keeps Jinja from folding the result back into text while compiling.
    @jinja2.pass_context
    def convert(_: Any, value: Any) -> Any:
        text = str(value).strip()
        try:
            converted = ast.literal_eval(text.title() if name == "as_bool" else text)
        except (ValueError, SyntaxError):
            converted = value
        if wanted and type(converted) not in wanted:
            raise SitegenError(f"`{name}` cannot convert '{value}'.")
        return converted

    return convert


def has_jinja(text: str) -> bool:
    return "{" in text and ("{{" in text or "{%" in text or "{#" in text)


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.observed = Observed()


class Templates:
    """Compiles each distinct text once. The code is shared by the parsing pass and the running pass."""

    def __init__(self) -> None:
        self._environments = {
            (native, lenient): (_NativeSandbox if native else _Sandbox)(
                LenientUndefined if lenient else jinja2.Undefined
            )
            for native in (False, True)
            for lenient in (False, True)
        }
        self._thread = _ThreadState()
        standard = self._environments[False, False]
        self.globals: Mapping[str, Any] = {
            **standard.globals,
            "lipsum": self._uncacheable(jinja2.utils.generate_lorem_ipsum),
            "modules": Modules(self.cannot_be_repeated),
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

    def cannot_be_repeated(self) -> None:
        self.observed.is_repeatable = False

    def _uncacheable(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            self.cannot_be_repeated()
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

    def render(self, text: str, scope: Mapping[str, Any], native: bool = False, lenient: bool = False) -> Any:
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


def explain(error: Exception, template: jinja2.Template | None) -> SitegenError:
    """Convert an exception from a template into a SitegenError with the template's line number."""
    if isinstance(error, SitegenError):
        explained = error
    elif isinstance(error, jinja2.UndefinedError):
        explained = UndefinedName(str(error))
    elif isinstance(error, RecursionError):
        explained = SitegenError("Something here, such as a variable, refers to itself or nests too deeply.")
    elif isinstance(error, jinja2.TemplateError):
        explained = SitegenError(f"{error}.")
    elif call := _WRONG_CALL.fullmatch(str(error)):
        explained = SitegenError(f"The arguments of `{call[1]}` are wrong: {call[2]}.")
    else:
        explained = SitegenError(f"{type(error).__name__}: {error}")
    trace = error.__traceback__
    while template is not None and trace and explained.path is None:
        if template == trace.tb_frame.f_globals.get("__jinja_template__"):
            explained.line = template.get_corresponding_lineno(trace.tb_lineno)
        trace = trace.tb_next
    return explained


class UndefinedName(SitegenError):
    """A template used an undefined name. `name` is empty for a missing attribute of an ordinary value."""

    def __init__(self, message: str) -> None:
        missing = re.fullmatch(
            r"'(.+)' is undefined|'sitegen\.[\w.]*\.(\w+) object' has no attribute '(.+)'", message
        )
        self.name = missing[1] or missing[3] if missing else ""
        self.owner = missing[2] if missing and missing[2] != "PackageScope" else None  # one of our classes
        if self.owner:
            super().__init__(f"'{self.name}' is not a supported member of {self.owner}.")
        else:
            super().__init__(f"No macro or variable is called '{self.name}'." if missing else f"{message}.")
