"""The state that all the templates of one command share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from sitegen.cache import digest
from sitegen.errors import SitegenError
from sitegen.manifest.config import as_list
from sitegen.manifest.lookup import NodeIndex
from sitegen.manifest.nodes import Macro, Node
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.progress import Progress
from sitegen.secrecy import private_keys
from sitegen.templating import clock
from sitegen.templating.command import Command
from sitegen.templating.event_time import Window, sample_window
from sitegen.templating.flags import Flags
from sitegen.templating.jinja.templates import Templates
from sitegen.templating.macros import MacroLibrary
from sitegen.warehouse.base import Warehouse


@dataclass(frozen=True)
class Warnings:
    """Passes warnings on, drops them or makes them errors, as `--warn-error` and its options say.

    Kinds of warning go by dbt's names, since those are what projects list in the options.
    """

    progress: Progress
    all_are_errors: bool = False
    options: Mapping[str, object] = field(default_factory=dict)

    def _lists(self, kind: str, *keys: str) -> bool:
        return any({kind, "all", "*"} & set(as_list(self.options.get(key))) for key in keys)

    def is_silenced(self, kind: str) -> bool:
        group = "Deprecations" if kind.endswith("Deprecation") else kind
        return self._lists(kind, "silence") or self._lists(group, "silence")

    def is_error(self, kind: str) -> bool:
        chosen = self._lists(kind, "error", "include") and not self._lists(kind, "warn", "exclude")
        return (self.all_are_errors or chosen) and not self.is_silenced(kind)

    def warn(self, kind: str, warning: SitegenError) -> None:
        if self.is_error(kind):
            raise warning
        if not self.is_silenced(kind):
            self.progress.warn(str(warning))


@dataclass(frozen=True)
class Namespace:
    """The names that dbt gives to templates. Each function takes a `Context` first.

    They are passed in, not imported by `context.py`, because they import `Context` themselves.
    """

    members: Mapping[str, Callable[..., object]]  # each makes the value of a name such as `ref` or `adapter`
    find_built_in: Callable[..., Callable[..., object] | None]  # also takes the macro's name


@dataclass(kw_only=True)
class Invocation:
    project_name: str
    warehouse: Warehouse
    target: JsonObject
    vars_by_package: Mapping[str, Mapping[str, object]]
    package_versions: Mapping[str, str]
    flags: Flags
    macros: MacroLibrary
    namespace: Namespace
    templates: Templates
    warnings: Warnings
    command: Command

    @property
    def id(self) -> str:
        return self.command.id

    @property
    def started_at(self) -> datetime:
        return self.command.started_at

    @property
    def progress(self) -> Progress:
        return self.warnings.progress

    def mark_uncacheable(self) -> None:
        """Keep the current render out of the caches."""
        self.templates.mark_uncacheable()

    def note_flags_read(self) -> None:
        """The current render is reused only by a command with the same flags."""
        self.templates.observed.flags = self.flags_digest

    @cached_property
    def flags_digest(self) -> str:
        return digest(ascii(self.flags).encode())

    def read_clock(self, template: str) -> str | None:
        return clock.read_clock(template, self.templates, self.command)

    @cached_property
    def clock_vars(self) -> Mapping[str, Mapping[str, str]]:
        """By package, the vars that hold a clock template."""
        return {
            package: {
                name: value
                for name, value in variables.items()
                if isinstance(name, str) and isinstance(value, str) and clock.is_clock_template(value)
            }
            for package, variables in self.vars_by_package.items()
        }

    def warn(self, kind: str, warning: SitegenError) -> None:
        self.mark_uncacheable()
        self.warnings.warn(kind, warning)

    @cached_property
    def private_vars(self) -> set[str]:
        return private_keys(self.flags.vars)

    @cached_property
    def sample(self) -> Window | None:
        return sample_window(self.flags, self.started_at)

    def materialization(self, name: str, is_built_in: bool) -> Macro | None:
        """Find a custom materialization. By default, only the root project can replace a built-in one."""
        is_guarded = self.flags.require_explicit_package_overrides_for_builtin_materializations
        return self.macros.materialization(name, only_in_root=is_built_in and is_guarded)

    def index_of(self, nodes: Iterable[Node]) -> NodeIndex:
        own_first = bool(self.flags.require_ref_searches_node_package_before_root)
        return NodeIndex(self.project_name, nodes, own_first)

    def setting(self, node: Node, name: Literal["full_refresh", "store_failures"]) -> bool:
        """Read a switch that is both a config and a flag. The config wins."""
        configured = node.config.get(name)
        return bool(self.flags.get(name) if configured is None else configured)
