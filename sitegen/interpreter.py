"""Settings of the Python interpreter that suit a command, for as long as it runs."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_RARE_COLLECTIONS = (1_000_000, 50, 50)  # a command builds big graphs, which would be walked again and again
_SWITCH_SECONDS = 0.0005  # a thread that the database has answered should not wait long for its turn


def tune() -> None:
    gc.set_threshold(*_RARE_COLLECTIONS)
    sys.setswitchinterval(_SWITCH_SECONDS)


@contextmanager
def tuned() -> Iterator[None]:
    """Also a decorator. Where calls nest or overlap, the first puts the caller's settings back."""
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
