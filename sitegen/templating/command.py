"""What even a template in YAML may know of the command that renders it."""

import threading
import uuid
from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sitegen.secrecy import PUBLIC_FLAGS, private_keys
from sitegen.templating.guarded import Guarded


@dataclass(frozen=True)
class Command:
    flags: Mapping[str, object] = field(default_factory=dict)
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    started_at: datetime = field(default_factory=lambda: datetime.now(UTC))


def guarded_flags(
    flags: Mapping[str, object], on_private: Callable[[], None], spell: Callable[[str], str] = str
) -> Guarded:
    public = flags.keys() - (private_keys(flags) - PUBLIC_FLAGS)
    values = {spell(name): deepcopy(value) for name, value in flags.items()}
    return Guarded(values, set(map(spell, public)), on_private)


def _flags(command: Command, on_private: Callable[[], None]) -> Guarded:
    flags = {"debug": False, **command.flags}
    flags["indirect_selection"] = flags.get("indirect_selection") or "eager"
    return guarded_flags(flags, on_private, str.upper)


# These differ from one command to the next, so a render that uses one must tell the caches.
COMMAND_MEMBERS: Mapping[str, Callable[[Command, Callable[[], None]], object]] = {
    "flags": _flags,
    "invocation_id": lambda command, _: command.id,
    "run_started_at": lambda command, _: command.started_at,
    "thread_id": lambda command, _: threading.current_thread().name,
}
