"""What compiling, running and looking at the warehouse found out. Times are Unix seconds."""

from typing import Any, Literal

from msgspec import Struct

from sitegen.manifest.nodes import Manifest

# dbt's words. A build ends in success, error, skipped, no-op or partial success; a test in pass, warn, fail,
# error or skipped; a freshness check in pass, warn, error or runtime error.
RunStatus = Literal[
    "success", "error", "skipped", "no-op", "partial success", "pass", "warn", "fail", "runtime error"
]
FAILED: frozenset[RunStatus] = frozenset({"error", "fail", "runtime error", "partial success"})


class Compiled(Struct, kw_only=True, gc=False):
    """A node's rendered code. Ephemeral parents are inlined as CTEs named `__dbt__cte__<alias>`."""

    sql: str
    # An incremental model's `sql` follows the state of the warehouse, as in dbt. `other_sql` is its
    # render under the opposite `is_incremental()`, where that differs and is known.
    incremental: bool = False
    other_sql: str | None = None
    read_environment: bool = False  # the text may hold values from `env_var`
    read_rows: bool = False  # the text may hold values from a query
    guessed: str | None = None  # why the text may be made up: it looked into a missing relation


class Freshness(Struct, kw_only=True, gc=False):
    max_loaded_at: float | None  # None for a table with no rows
    checked_at: float

    @property
    def age(self) -> float | None:
        return None if self.max_loaded_at is None else self.checked_at - self.max_loaded_at


class Result(Struct, kw_only=True, gc=False, omit_defaults=True):
    """How one node's run ended."""

    unique_id: str
    status: RunStatus
    started_at: float = 0.0
    seconds: float = 0.0
    thread: str = ""
    message: str | None = None  # may quote row values, credentials and machine paths
    failures: int | None = None
    rows_affected: int | None = None
    freshness: Freshness | None = None
    failed_batches: list[str] = []  # of a microbatch model: their start times
    fingerprint: str = ""  # the node's, when it ran
    run_id: str = ""
    trial_id: str = ""  # set when it ran on a trial's copy of the database

    @property
    def failed(self) -> bool:
        return self.status in FAILED


class Run(Struct, kw_only=True):
    """One command that ran nodes. It was interrupted if it has no `finished_at`."""

    run_id: str
    command: str
    started_at: float
    finished_at: float | None = None
    results: list[Result] = []
    trial: bool = False  # it ran on a copy of the database


class TableColumn(Struct, frozen=True, gc=False):
    name: str  # nested fields, where the warehouse lists them, as `address.zip`
    type: str
    comment: str | None = None


class Table(Struct, kw_only=True, gc=False):
    """A relation as the warehouse reports it."""

    kind: str  # table, view, materialized view, external, ...
    columns: list[TableColumn]
    row_count: int | None = None
    size_bytes: int | None = None
    comment: str | None = None


class Sample(Struct, gc=False):
    """A few failing rows of a test, as text. Gathered only on request."""

    columns: list[str]
    rows: list[list[str | None]]


class ColumnProfile(Struct, kw_only=True, gc=False):
    """Gathered only on request."""

    rows: int
    nulls: int
    distinct: int | None = None
    minimum: str | None = None
    maximum: str | None = None


class BuiltModels(Struct):
    """What tracing needs, which is known as soon as the models are built and before their tests have run."""

    manifest: Manifest
    compiled: dict[str, Compiled]
    tables: dict[str, Table]


class Facts(Struct, kw_only=True):
    """All that is known of a project, whether our engine or dbt found it out. Keys are unique ids.

    This is the input of lineage and the catalog. It is not yet fit to publish.
    """

    manifest: Manifest
    generated_at: float
    compiled: dict[str, Compiled] = {}
    not_compiled: dict[str, str] = {}  # the reason, which may quote anything
    tables: dict[str, Table] | None = None  # None when the warehouse was not read; a missing key, not built
    results: dict[str, Result] = {}  # the latest of each node; see `current_result`
    runs: list[Run] = []  # recent runs, oldest first
    samples: dict[str, Sample] = {}
    profiles: dict[str, dict[str, ColumnProfile]] = {}
    trial_id: str = ""  # set when the tables and results are those of a trial's copy of the database

    @property
    def from_trial(self) -> bool:
        return bool(self.trial_id)

    def current_result(self, unique_id: str) -> Result | None:
        """A result stops counting once its node has changed."""
        result = self.results.get(unique_id)
        node = self.manifest.nodes[unique_id]
        return result if result and result.fingerprint == node.fingerprint else None


def threshold_seconds(threshold: dict[str, Any] | None) -> float | None:
    """`{"count": 2, "period": "hour"}` in seconds; None when it is not set."""
    if not threshold or threshold.get("count") is None or not threshold.get("period"):
        return None
    return float(threshold["count"]) * {"minute": 60, "hour": 3600, "day": 86400}[threshold["period"]]
