"""Loading and calling a macro that is written in Jinja."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Protocol

import jinja2
from jinja2.utils import missing

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Macro
from sitegen.templating.invocation import Invocation
from sitegen.templating.jinja.basics import MacroReturn
from sitegen.templating.jinja.code_generator import BODY
from sitegen.templating.jinja.errors import explain
from sitegen.templating.macros import template_text

_IN_MACRO = "\nIn the macro "


class _Context(Protocol):
    invocation: Invocation
    is_parsing: bool

    @property
    def scope(self) -> Mapping[str, Any]: ...

    @property
    def names(self) -> Mapping[str, Any]: ...


class _Loaded(NamedTuple):
    template: jinja2.Template
    body: jinja2.runtime.Macro
    function: Callable[..., object]  # the body's own, which takes positional arguments only
    most_arguments: int  # that `function` can be given; -1 where it also expects `caller` or `kwargs`


class MacroDefinition:
    """A macro written in Jinja, tied to a context."""

    def __init__(self, context: _Context, macro: Macro) -> None:
        self.context, self.macro = context, macro
        self.loaded: _Loaded | None = None

    def _load(self) -> _Loaded:
        if self.loaded is None:
            lenient = self.context.is_parsing
            try:
                template = self.context.invocation.templates.get(
                    template_text(self.macro.macro_sql), lenient=lenient
                )
            except SitegenError as error:
                raise self._located(error) from None
            module = template.new_context(self.context.scope, shared=True)  # type: ignore[arg-type]
            module.resolve_or_missing = self.context.names.__getitem__  # type: ignore[method-assign,assignment]
            list(template.root_render_func(module))
            body = module.vars[BODY]
            is_plain = not (body.caller or body.catch_kwargs or body.catch_varargs)
            body._func.__defaults__ = (missing,) * len(body.arguments)
            self.loaded = _Loaded(template, body, body._func, len(body.arguments) if is_plain else -1)
        return self.loaded

    def call(self, /, *args: object, **kwargs: object) -> object:
        template, body, function, most_arguments = self.loaded or self._load()
        try:
            return body(*args, **kwargs) if kwargs or len(args) > most_arguments else function(*args)
        except MacroReturn as returned:
            return returned.value
        except Exception as error:
            raise self._located(explain(error, template)) from None

    def call_in_place_of(self, built_in: Callable[..., object], /, *args: object, **kwargs: object) -> object:
        """Call this override of a built-in macro, with as many positional arguments as it declares."""
        body = self._load().body
        if "caller" in kwargs or body.catch_kwargs or body.catch_varargs:
            return self.call(*args, **kwargs)
        bound = inspect.signature(built_in).bind(*args, **kwargs)
        bound.apply_defaults()
        return self.call(*bound.args[: len(body.arguments)])

    def _located(self, error: SitegenError) -> SitegenError:
        """Add the innermost macro's location to the message. The error's own path is left for the node."""
        if error.path is None:
            if _IN_MACRO not in error.cause:
                macro = self.macro
                package = (
                    "" if macro.package_name == self.context.invocation.project_name else macro.package_name
                )
                place = f"{package} {macro.original_file_path}, line {macro.line + (error.line or 1) - 1}"
                error.cause += f"{_IN_MACRO}{macro.name} ({place.strip()})."
                error.cause = error.cause.replace(f"'{BODY}'", f"'{macro.name}'")
            error.line = None
        return error
