"""The sandboxed Jinja environments: one that renders text, and one that keeps a value's type."""

import ast
from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain, islice
from operator import call
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, NoReturn

import jinja2
from jinja2.nativetypes import NativeCodeGenerator
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import missing

from sitegen.errors import SitegenError
from sitegen.templating.jinja.code_generator import MacroCodeGenerator

MAX_RESULT_SIZE = 10_000_000
_CONVERTS_TO = {"as_bool": (bool,), "as_number": (int, float), "as_native": ()}


class LenientUndefined(jinja2.ChainableUndefined):
    """An undefined value that can be called and indexed, since it may be defined when the node runs."""

    __slots__ = ()

    def __call__(self, *args: object, **kwargs: object) -> "LenientUndefined":  # type: ignore[override]
        return self

    # The sandbox reads these attributes of everything that it calls.
    unsafe_callable = alters_data = False
    jinja_pass_arg = None


class PlainCallable:
    """It is safe to call, and takes none of Jinja's own objects."""

    __slots__ = ()
    __call__: Callable[..., Any]


def _size_of_result(operator: str, left: object, right: object) -> int:
    if operator == "**":
        return (abs(left).bit_length() - 1) * right if isinstance(left, int) and isinstance(right, int) else 0
    items, times = (right, left) if isinstance(left, int) else (left, right)
    return len(items) * times if isinstance(items, str | list | tuple) and isinstance(times, int) else 0


class Sandbox(SandboxedEnvironment):
    code_generator_class = MacroCodeGenerator
    invoke = call
    intercepted_binops = frozenset({"*", "**"})

    def __init__(self, undefined: type[jinja2.Undefined] = jinja2.Undefined) -> None:
        super().__init__(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"], undefined=undefined)
        self.filters |= dict.fromkeys(("as_text", "as_bool", "as_number", "as_native"), lambda value: value)
        self.filters["is_list"] = lambda value: isinstance(value, list)
        self._is_safe: dict[tuple[type, str], bool] = {}

    def is_safe_attribute(self, obj: object, attr: str, value: object) -> bool:
        if (key := (type(obj), attr)) not in self._is_safe:  # Jinja's rule looks at nothing else
            self._is_safe[key] = super().is_safe_attribute(obj, attr, value)
        return self._is_safe[key] and not isinstance(value, ModuleType)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """As Jinja's, which raises and catches an exception for every `package.macro` and `dict.key`."""
        value = getattr(obj, attribute, missing)
        if value is missing:
            try:
                return obj[attribute]
            except (TypeError, LookupError):
                return self.undefined(obj=obj, name=attribute)
        if safe_format := self.wrap_str_format(value):
            return safe_format
        return (
            value if self.is_safe_attribute(obj, attribute, value) else self.unsafe_undefined(obj, attribute)
        )

    def checked(self, context: Context, obj: Any) -> Any:
        """What to call in place of `obj`. Jinja looks for six marks on a callable, and most can have none."""
        if isinstance(obj, PlainCallable):
            return obj.__call__
        function = obj.__func__ if type(obj) is MethodType else obj
        if type(function) is BuiltinFunctionType or (type(function) is FunctionType and not vars(function)):
            return obj
        return partial(self.call, context, obj)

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

    code_generator_class = NativeCodeGenerator  # type: ignore[assignment]

    def __init__(self, undefined: type[jinja2.Undefined] = jinja2.Undefined) -> None:
        super().__init__(undefined)
        self.filters["as_text"] = str
        self.filters |= {name: _marker(name) for name in _CONVERTS_TO}

    @staticmethod
    def concat(pieces: Iterable[object]) -> Any:
        pieces = iter(pieces)
        head = list(islice(pieces, 2))
        if len(head) == 1 and not isinstance(head[0], jinja2.Undefined):
            return _final(head[0])
        return "".join(map(str, chain(head, pieces)))


class _ToConvert(str):
    """What `as_bool` and its kin give. As in dbt, it is converted only if it is all that a template outputs.

    So in `target.name == 'dev' | as_bool` it is compared as text.
    """

    _filter: str

    def _converted(self) -> object:
        text = self.strip()
        try:
            value = ast.literal_eval(text.title() if self._filter == "as_bool" else text)
        except (ValueError, SyntaxError):
            value = str(self)
        if (wanted := _CONVERTS_TO[self._filter]) and type(value) not in wanted:
            raise SitegenError(f"`{self._filter}` cannot convert '{self}'.")
        return value


def _final(value: object) -> object:
    """Within a list or a mapping, a marked value stays text."""

    def unmarked(item: object) -> object:
        if type(item) is dict:
            return {unmarked(key): unmarked(each) for key, each in item.items()}
        if type(item) is list:
            return list(map(unmarked, item))
        return str(item) if isinstance(item, _ToConvert) else item

    return value._converted() if isinstance(value, _ToConvert) else unmarked(value)


def _marker(name: str) -> Callable[..., object]:
    # Taking the context keeps Jinja from folding the result back into text while compiling.
    @jinja2.pass_context
    def mark(_: object, value: object) -> object:
        marked = _ToConvert(value)
        marked._filter = name
        return marked

    return mark
