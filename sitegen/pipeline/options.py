"""What a caller asks for: which project, target and nodes, and what `docs generate` should do."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True, kw_only=True)
class Options:
    """dbt's flags under their own names. What is left unset follows the project and the profile."""

    project_dir: Path | None = None  # default: the nearest folder upwards with a dbt_project.yml
    profiles_dir: Path | None = None
    profile: str | None = None
    target: str | None = None
    warehouse: str | None = None  # the dialect, where there is no profile
    target_path: Path | None = None
    log_path: Path | None = None
    freshness_output: Path | None = None  # instead of sources.json
    packages_install_path: Path | None = None
    vars: Mapping[str, Any] = field(default_factory=dict)
    threads: int | None = None
    version_check: bool = True  # of `require-dbt-version`
    offline: bool = False  # open no database and no socket
    introspect: bool = True  # under `compile`, templates may query the database
    inject_ephemeral_ctes: bool = True  # under `compile`, a node's SQL includes its ephemeral parents'
    keep_unlinked: bool = False  # for `docs diff`: a node whose `ref` finds nothing only fails to compile

    select: Sequence[str] = ()
    exclude: Sequence[str] = ()
    selector: str | None = None
    resource_types: Sequence[str] = ()
    exclude_resource_types: Sequence[str] = ()
    indirect_selection: str | None = None
    state: Path | None = None
    defer: bool = False
    defer_state: Path | None = None
    favor_state: bool = False

    full_refresh: bool = False
    store_failures: bool = False
    fail_fast: bool | None = None
    empty: bool = False
    sample: str | None = None
    warn_error: bool | None = None
    warn_error_options: Mapping[str, Any] = field(default_factory=dict)
    event_time_start: str | None = None
    event_time_end: str | None = None

    def as_flags(self) -> dict[str, Any]:
        """As plain values, the way that templates and recorded runs hold them."""
        return _plain(self)


@dataclass(frozen=True)
class DataRequest:
    """`--data`."""

    against: str | None
    samples: bool

    @classmethod
    def of(cls, data: bool, against: str | None, samples: bool) -> Self | None:
        return cls(against, samples) if data or against else None


@dataclass(frozen=True, kw_only=True)
class DocsRequest:
    """The flags that only `docs generate` has."""

    build: bool | None = None  # True for --build, False for --no-build
    samples: bool = False
    column_stats: bool = False
    output: Path | None = None
    base: str | None = None
    data: bool = False
    against: str | None = None
    artifacts: Sequence[Path] | None = None  # --from-artifacts
    test: bool = False  # also run the data tests where nothing is built
    history: str | None = None  # a published site to continue from
    is_save: bool = False  # under `docs serve --watch`

    @property
    def needs_the_warehouse(self) -> str | None:
        """The first flag that does."""
        flags = {
            "--build": self.build,
            "--test": self.test,
            "--against": self.against,
            "--data": self.data,
            "--samples": self.samples,
            "--column-stats": self.column_stats,
        }
        return next(filter(flags.get, flags), None)

    def as_flags(self) -> dict[str, Any]:
        """They are written to disk, so an address loses its credentials and its query."""
        history = self.history and re.sub(r"(?<=://).*@|\?.*", "", self.history)
        return _plain(self) | {"history": history}


def _plain(given: Options | DocsRequest) -> dict[str, Any]:
    values = {each.name: getattr(given, each.name) for each in fields(given)}
    return {name: str(value) if isinstance(value, Path) else value for name, value in values.items()}
