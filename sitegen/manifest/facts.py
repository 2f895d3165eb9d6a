"""All that is known of a project. Times are Unix seconds, and keys are unique ids."""

import time
from collections import ChainMap
from collections.abc import Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from msgspec import Struct, field

from sitegen.manifest.history.records import History
from sitegen.manifest.history.standing import results_by_node, standing
from sitegen.manifest.nodes import Manifest
from sitegen.manifest.results import ColumnProfile, Compiled, Result, Run, Sample, Table

NOT_COMPILED = "dbt did not compile it."


class Absence(NamedTuple):
    """Why dbt's artifacts have no result for a node."""

    # A later command replaced run_results.json, or dbt left a source out of sources.json.
    reason: Literal["overwritten", "not_checked"]
    at: float = 0  # when dbt ran it, or may have, if anything shows that. No earlier pass counts.


class RunClock(NamedTuple):
    """The `run_started_at` and `invocation_id` with which the SQL was compiled."""

    started_at: datetime
    id: str


class BuiltModels(Struct):
    """What tracing needs, which is known as soon as the models are built and before their tests have run."""

    manifest: Manifest
    compiled: dict[str, Compiled]
    tables: dict[str, Table]
    clock: RunClock
    inferred: dict[str, Table] = {}
    used_columns: None = None


class Facts(Struct, kw_only=True):
    """The input of lineage and the catalog, from our engine or from dbt. It is not yet fit to publish."""

    manifest: Manifest
    generated_at: float
    judged_at: float = field(default_factory=lambda: time.time())  # dbt's artifacts may be much older
    compiled: dict[str, Compiled] = {}
    clock: RunClock | None = None
    not_compiled: dict[str, str] = {}  # the reason, which may quote anything
    tables: dict[str, Table] | None = None  # None when the warehouse was not read; a missing key, not built
    inferred: dict[str, Table] = {}  # the columns of some that `tables` lacks, from a file or an earlier look
    # Where the warehouse is out of reach: the names that SQL gives the columns of each other unknown table.
    used_columns: dict[str, list[str]] | None = None
    unlisted: set[str] = set()  # relations that `tables` would lack even if they existed
    unreadable: set[str] = set()  # and those whose schema the warehouse refused to describe
    samples: dict[str, Sample] = {}
    profiles: dict[str, dict[str, ColumnProfile]] = {}

    history: History = field(default_factory=History)
    queries: dict[str, set[str]] = {}  # each `Result.query` that the node, as it is now, could have given
    absences: dict[str, Absence] = {}
    runs: list[Run] = []  # a few recent ones with all their results, oldest first
    run_id: str = ""  # of the run that saw `tables`
    trial_id: str = ""  # set when the tables and results are those of a trial's copy of the database

    @property
    def from_trial(self) -> bool:
        return bool(self.trial_id)

    @property
    def known_tables(self) -> Mapping[str, Table]:
        """Every whole list of columns. Unlike `tables`, it does not say what exists."""
        return ChainMap(self.tables or {}, self.inferred) if self.inferred else self.tables or {}

    @property
    def results(self) -> dict[str, Result]:
        """The result that stands for each node. A pass among them may no longer hold."""
        return {key: standing(each) for key, each in results_by_node(self.history, self.trial_id).items()}
