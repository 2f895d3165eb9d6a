"""The sandboxed Jinja environments: one that renders text, and one that keeps a value's type."""

import ast
from collections.abc import Callable, Iterable
from itertools import chain, islice
from types import ModuleType
from typing import Any, NoReturn

import jinja2
from jinja2.nativetypes import NativeCodeGenerator
from jinja2.sandbox import SandboxedEnvironment

from sitegen.errors import SitegenError

MAX_RESULT_SIZE = 10_000_000


class LenientUndefined(jinja2.ChainableUndefined):
    """An undefined value that can be called and indexed, since it may be defined when the node runs."""

    __slots__ = ()

    def __call__(self, *args: object, **kwargs: object) -> "LenientUndefined":  # type: ignore[override]
        return self

    # The sandbox reads these attributes of everything that it calls.
    unsafe_callable = alters_data = False
    jinja_pass_arg = None


def _size_of_result(operator: str, left: object, right: object) -> int:
    if operator == "**":
        return (abs(left).bit_length() - 1) * right if isinstance(left, int) and isinstance(right, int) else 0
    items, times = (right, left) if isinstance(left, int) else (left, right)
    return len(items) * times if isinstance(items, str | list | tuple) and isinstance(times, int) else 0


class Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**"})

    def __init__(self, undefined: type[jinja2.Undefined] = jinja2.Undefined) -> None:
        super().__init__(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], undefined=undefined)
        self.filters |= dict.fromkeys(("as_text", "as_bool", "as_number", "as_native"), lambda value: value)
        self.filters["is_list"] = lambda value: isinstance(value, list)

    def is_safe_attribute(self, obj: object, attr: str, value: object) -> bool:
        return not isinstance(value, ModuleType) and super().is_safe_attribute(obj, attr, value)

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if _size_of_result(operator, left, right) > MAX_RESULT_SIZE:
            raise SitegenError(
                f"The result of `{operator}` would be past the limit of {MAX_RESULT_SIZE:,} items or bits."
            )
        return super().call_binop(context, operator, left, right)

    def unsafe_undefined(self, obj: object, attribute: str) -> NoReturn:
        raise SitegenError(f"Templates may not use the attribute '{attribute}'.")


class NativeSandbox(Sandbox):
    """For YAML values: a template that outputs a single value gives that value, not its text."""

    code_generator_class = NativeCodeGenerator

    def __init__(self, undefined: type[jinja2.Undefined] = jinja2.Undefined) -> None:
        super().__init__(undefined)
        self.filters["as_text"] = str
        for name, wanted in (("as_bool", (bool,)), ("as_number", (int, float)), ("as_native", ())):
            self.filters[name] = _converter(name, wanted)

    @staticmethod
    def concat(pieces: Iterable[object]) -> Any:
        pieces = iter(pieces)
        head = list(islice(pieces, 2))
        if len(head) == 1 and not isinstance(head[0], jinja2.Undefined):
            return head[0]
        return "".join(map(str, chain(head, pieces)))


def _converter(name: str, wanted: tuple[type, ...]) -> Callable[..., object]:
    # Taking the context keeps Jinja from folding the result back into text while compiling.
    @jinja2.pass_context
    def convert(_: object, value: object) -> object:
        text = str(value).strip()
        try:
            converted = ast.literal_eval(text.title() if name == "as_bool" else text)
        except (ValueError, SyntaxError):
            converted = value
        if wanted and type(converted) not in wanted:
            raise SitegenError(f"`{name}` cannot convert '{value}'.")
        return converted

    return convert
