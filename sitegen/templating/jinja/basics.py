"""The functions and modules that every template has, even one in profiles.yml."""

import datetime
import hashlib
import itertools
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any

import yaml

from sitegen.errors import SitegenError
from sitegen.secrecy import SECRET_PREFIX
from sitegen.version import DBT_VERSION

MISSING = object()
_UNDECODED = re.compile("[\udc80-\udcff]")  # how Python keeps bytes that it cannot decode
_ITERTOOLS = (
    "count cycle repeat accumulate chain compress islice starmap tee zip_longest product permutations "
    "combinations combinations_with_replacement"
)


class MacroReturn(BaseException):
    """Carries `return(value)` out of a macro, past every `except Exception` on the way."""

    def __init__(self, value: object) -> None:
        self.value = value


def _return(value: object) -> None:
    raise MacroReturn(value)


# Every name that a template, profile or package file has asked for in this process, set or not.
VARIABLES_ASKED: set[str] = set()


def read_environment(name: str, default: object = MISSING, allow_secrets: bool = False) -> object:
    VARIABLES_ASKED.add(name)
    if name.startswith(SECRET_PREFIX) and not allow_secrets:
        raise SitegenError(f"'{name}' is a secret, which only profiles.yml and package files may read.")
    if name not in os.environ and default is MISSING:
        hint = f"Set it, or give a default: env_var('{name}', 'value')."
        raise SitegenError(f"The environment variable '{name}' is not set.", hint=hint)
    if _UNDECODED.search(os.environ.get(name, "")):
        raise SitegenError(f"The environment variable '{name}' is not UTF-8 text.")
    return os.environ.get(name, default)


class Modules(Mapping[str, dict[str, object]]):
    """dbt's `modules`. It exposes chosen names, since a real module would lead out of the sandbox."""

    def __init__(self, on_clock: Callable[[], None]) -> None:
        self._on_clock = on_clock

    def __getitem__(self, name: str) -> dict[str, object]:
        if name == "datetime":
            self._on_clock()
        if name == "pytz":
            import pytz

            return _exports(pytz, pytz.__all__)
        module, names = {
            "datetime": (datetime, ["date", "datetime", "time", "timedelta", "timezone", "tzinfo"]),
            "re": (re, re.__all__),
            "itertools": (itertools, _ITERTOOLS.split()),
        }[name]
        return _exports(module, names)

    def __iter__(self) -> Iterator[str]:
        return iter(("datetime", "re", "itertools", "pytz"))

    def __len__(self) -> int:
        return 4


def _exports(module: ModuleType, names: Iterable[str]) -> dict[str, object]:
    return {name: getattr(module, name) for name in names}


def _or_default(convert: Callable[..., object]) -> Callable[..., object]:
    def attempt(value: object, default: object = None, **options: object) -> object:
        try:
            return convert(value, **options)
        except (ValueError, TypeError, yaml.YAMLError):
            return default

    return attempt


def plain(value: object) -> Any:
    """Copy with our subclasses of dict, str, int and float made built-in types, which serialisers need."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return getattr(value, "plain_value", value) if isinstance(value, str | int | float) else value


def _zip(*iterables: object, default: object = None) -> object:
    try:
        return zip(*iterables, strict=False)
    except TypeError:
        return default


def _diff_of_two_dicts(
    first: Mapping[str, list[str]], second: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    known = {key.casefold(): {item.casefold() for item in items} for key, items in second.items()}
    extra = {
        key: [item for item in items if item.casefold() not in known.get(key.casefold(), ())]
        for key, items in first.items()
    }
    return {key: items for key, items in extra.items() if items or key.casefold() not in known}


BASICS: Mapping[str, object] = {
    "dbt_version": DBT_VERSION,
    "return": _return,
    "fromjson": lambda string, default=None: _or_default(json.loads)(string, default),
    "tojson": lambda value, default=None, sort_keys=False: _or_default(json.dumps)(
        value, default, sort_keys=sort_keys
    ),
    "fromyaml": _or_default(yaml.safe_load),
    "toyaml": _or_default(lambda value, sort_keys=False: yaml.safe_dump(plain(value), sort_keys=sort_keys)),
    "set": _or_default(set),
    "set_strict": set,
    "zip": _zip,
    "zip_strict": zip,
    "local_md5": lambda value: hashlib.md5(value.encode(), usedforsecurity=False).hexdigest(),
    "diff_of_two_dicts": _diff_of_two_dicts,
    # As in dbt while it traces nothing.
    "otel_trace_id": lambda: "0" * 32,
    "otel_span_id": lambda: "0" * 16,
}
