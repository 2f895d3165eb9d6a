"""Points at which long work can be given up, as `--watch` does when the next save comes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

_check: ContextVar[Callable[[], None] | None] = ContextVar("check", default=None)


@contextmanager
def interrupted_by(check: Callable[[], None]) -> Iterator[None]:
    """Within it, this thread's `interruptible` loops call `check`, which raises to end them."""
    token = _check.set(check)
    try:
        yield
    finally:
        _check.reset(token)


def interruptible(items: Iterable[T]) -> Iterable[T]:
    """For a loop over a whole project that leaves nothing half done if it raises."""
    check = _check.get()
    return _checked(items, check) if check else items


def _checked(items: Iterable[T], check: Callable[[], None]) -> Iterator[T]:
    for item in items:
        check()
        yield item
