"""Settings of the Python interpreter that suit a command, for as long as it runs."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

_RARE_COLLECTIONS = (1_000_000, 50, 50)  # a command builds big graphs, which would be walked again and again
_SWITCH_SECONDS = 0.0005  # a thread that the database has answered should not wait long for its turn
_ROOMY_FRAME_SLOTS = 2**16  # half a megabyte, which is never touched


def tune() -> None:
    gc.set_threshold(*_RARE_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_SECONDS)


def age_all_objects() -> None:
    """Only a full collection then looks at them. Objects that the caller has frozen stay so."""
    if not gc.get_freeze_count():
        gc.freeze()
        gc.unfreeze()


def tuned() -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Decorate a command. Where calls nest or overlap, the first puts the caller's settings back."""

    def decorate(command: Callable[P, T]) -> Callable[P, T]:
        @wraps(command)
        def call(*args: P.args, **kwargs: P.kwargs) -> T:
            with _settings():
                return on_roomy_stack(partial(command, *args, **kwargs))

        return call

    return decorate


@contextmanager
def _settings() -> Iterator[None]:
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    if thresholds[0] == _RARE_COLLECTIONS[0]:
        yield
        return
    tune()
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        sys.setswitchinterval(interval)


def on_roomy_stack(function: Callable[[], T]) -> T:
    """Call `function` with room for all of its frames in one block of memory.

    CPython keeps a thread's frames in blocks of 16 KB, and maps and unmaps one each time that a call crosses
    the end of another. A hot loop of macro calls can sit just there, and spend half its time in the kernel.
    A frame that is too large for a block gets one of twice its size, and later frames go in the rest.
    """
    return function()


on_roomy_stack.__code__ = on_roomy_stack.__code__.replace(co_stacksize=_ROOMY_FRAME_SLOTS)
