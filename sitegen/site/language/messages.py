"""Putting messages into the current language, which is English outside `speaking`.

A message is a whole sentence or label, with `{name}` for each argument. The result is plain text.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, lru_cache, wraps
from gettext import c2py
from typing import ParamSpec, TypeVar

import msgspec

Arguments = ParamSpec("Arguments")
T = TypeVar("T")

PLACEHOLDER = re.compile(r"\{(\w+)\}")
CONTEXT_END = "\x04"  # in a message's key, as in gettext's compiled files


class Language(msgspec.Struct, frozen=True, dict=True, cache_hash=True):
    """A loaded catalog. It can be hashed, pickled and encoded, so it can go to a worker or into a key."""

    code: str = "en"
    plural_rule: str = "(n != 1)"  # in C, from the catalog's header
    encoded: bytes = b"{}"  # `translations` as JSON
    for_scripts: tuple[str, ...] = ()  # the keys that the browser needs

    @cached_property
    def translations(self) -> dict[str, list[str]]:
        """Each message's plural forms, or its one text."""
        return msgspec.json.decode(self.encoded, type=dict[str, list[str]])

    @property
    def tag(self) -> str:
        """For a `lang` attribute."""
        return self.code.replace("_", "-")


ENGLISH = Language()
_current = ContextVar("language", default=ENGLISH)
current_language = _current.get


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Set the language, for this thread only. A worker process must set its own."""
    token = _current.set(language)
    try:
        yield
    finally:
        _current.reset(token)


def _(message: str, /, **arguments: object) -> str:
    forms = current_language().translations.get(message)
    text = forms[0] if forms else message.rpartition(CONTEXT_END)[2]
    return _filled(text, arguments) if arguments else text


def pgettext(context: str, message: str, /, **arguments: object) -> str:
    """For English that has two meanings, such as "Source". `context` tells the translator which."""
    return _(Np_(context, message), **arguments)


def ngettext(singular: str, plural: str, count: int, /, **arguments: object) -> str:
    """`{count}` is `count`, with its digits grouped."""
    language = current_language()
    forms = language.translations.get(singular)
    text = forms[plural_rule(language.plural_rule)(count)] if forms else singular if count == 1 else plural
    return _filled(text, {"count": number(count), **arguments})


@lru_cache
def plural_rule(rule: str) -> Callable[[int], int]:
    """The function that gives the index of a count's plural form."""
    return c2py(rule)


def N_(message: str) -> str:
    """Mark a message in a table, to be given to `_` later."""
    return message


def Np_(context: str, message: str) -> str:
    """The same, with a context."""
    return f"{context}{CONTEXT_END}{message}"


def Nn_(singular: str, plural: str) -> tuple[str, str]:
    """The same, for `ngettext(*pair, count)`."""
    return singular, plural


class Words(Mapping[str, str]):
    """A table of marked messages, which translates each as it is looked up."""

    def __init__(self, messages: Mapping[str, str]) -> None:
        self._messages = dict(messages)

    def __getitem__(self, key: str) -> str:
        return _(self._messages[key])

    def __or__(self, messages: Mapping[str, str]) -> "Words":
        return Words({**self._messages, **messages})

    def __iter__(self) -> Iterator[str]:
        return iter(self._messages)

    def __len__(self) -> int:
        return len(self._messages)


def cached_by_language(function: Callable[Arguments, T]) -> Callable[Arguments, T]:
    """`lru_cache`, for a function whose result holds words."""
    cached: Callable[..., T] = lru_cache(4096)(lambda language, *given, **named: function(*given, **named))

    @wraps(function)
    def call(*arguments: Arguments.args, **named: Arguments.kwargs) -> T:
        return cached(current_language(), *arguments, **named)

    return call


def number(value: float, decimals: int = 0) -> str:
    """`1,200`, with exactly this many decimals."""
    language = current_language()
    if language.code != "en":
        return _local_number(value, decimals, language.code)
    return f"{value:,}" if type(value) is int and not decimals else f"{value:,.{decimals}f}"


@lru_cache(maxsize=4096)
def _local_number(value: float, decimals: int, code: str) -> str:
    from babel.numbers import format_decimal

    return format_decimal(value, f"#,##0.{'0' * decimals}".rstrip("."), code)


def _filled(text: str, arguments: Mapping[str, object]) -> str:
    """A placeholder with no argument stays, for a script to fill."""
    return PLACEHOLDER.sub(lambda found: str(arguments.get(found[1], found[0])), text)
