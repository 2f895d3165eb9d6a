"""Threads that the operating system allows to write only in given folders.

This uses Linux's Landlock, which needs no privileges. The restriction covers compiled code too, and passes to
every thread and process that the thread starts. The rest of the program is not affected.
"""

import ctypes
import os
import struct
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

# From linux/landlock.h and linux/prctl.h. The call numbers are the same on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_GET_VERSION, _RULE_PATH_BENEATH, _SET_NO_NEW_PRIVS = 1, 1, 38
_WRITE_FILE = 1 << 1
_CREATE_AND_REMOVE = sum(1 << bit for bit in range(4, 13))
_ADDED_IN_VERSION = {2: 1 << 13, 3: 1 << 14}  # moving between folders, and truncating


def can_confine() -> bool:
    return _landlock_version() > 0


def confined_thread(folders: Sequence[Path]) -> ThreadPoolExecutor:
    """Runs what is submitted to it. The folders must exist."""
    return ThreadPoolExecutor(1, initializer=_restrict_this_thread, initargs=(folders,))


@cache
def _landlock_version() -> int:
    try:
        return _system_call(_CREATE_RULESET, None, 0, _GET_VERSION) if sys.platform == "linux" else 0
    except OSError:
        return 0


def _restrict_this_thread(folders: Sequence[Path]) -> None:
    newer = sum(right for version, right in _ADDED_IN_VERSION.items() if version <= _landlock_version())
    writing = _WRITE_FILE | _CREATE_AND_REMOVE | newer
    ruleset = _system_call(_CREATE_RULESET, struct.pack("=Q", writing), 8, 0)
    try:
        for path, rights in [(Path(os.devnull), _WRITE_FILE), *((folder, writing) for folder in folders)]:
            place = os.open(path, os.O_RDONLY)
            try:
                _system_call(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
            finally:
                os.close(place)
        # The next call fails if this one did.
        ctypes.CDLL(None).prctl(*map(ctypes.c_long, (_SET_NO_NEW_PRIVS, 1, 0, 0, 0)))
        _system_call(_RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _system_call(*arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in arguments]
    returned: int = ctypes.CDLL(None, use_errno=True).syscall(*words)
    if returned < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return returned
