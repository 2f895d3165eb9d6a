"""Microbatch models: one run of the query for each period of event time."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Result
from sitegen.runner.compiler import Compiler
from sitegen.runner.materializations.materialize import materialize
from sitegen.templating.built_ins.incremental import can_add_to_table
from sitegen.templating.context import Overrides
from sitegen.templating.event_time import moment_of, period, sample_window
from sitegen.warehouse.session import Session

_ID_FORMATS = {"hour": "%Y%m%dT%H", "day": "%Y%m%d", "month": "%Y%m", "year": "%Y"}


def is_microbatch(node: Node) -> bool:
    return node.materialized == "incremental" and node.config.get("incremental_strategy") == "microbatch"


def batch_starts(
    config: Mapping[str, Any], flags: Mapping[str, Any], now: datetime, adding: bool
) -> Iterator[datetime]:
    size = config["batch_size"]
    if sample := sample_window(flags, now):
        flags = {"event_time_start": sample[0], "event_time_end": sample[1]}
    end = moment_of(flags["event_time_end"]) if flags.get("event_time_end") else now
    if flags.get("event_time_start"):
        start = period(moment_of(flags["event_time_start"]), size)
    elif adding:
        last = period(end - timedelta(microseconds=1), size)
        start = period(last, size, -int(config["lookback"]))
    else:
        start = period(moment_of(config["begin"]), size)
    yield start
    while (start := period(start, size, 1)) < end:
        yield start


def batch_at(start: datetime, size: str) -> dict[str, Any]:
    end = period(start, size, 1)
    return {"id": start.strftime(_ID_FORMATS[size]), "event_time_start": start, "event_time_end": end}


def run_batches(
    compiler: Compiler, node: Node, session: Session, result: Result, only: Sequence[str]
) -> None:
    """Each batch commits by itself. `only` limits a retry to the batches that failed."""
    invocation = compiler.runtime.invocation
    adding = can_add_to_table(compiler.context(node, session))
    starts = list(batch_starts(node.config, invocation.flags, invocation.started_at, adding))
    if only:
        starts, adding = list(map(moment_of, only)), True
    for number, start in enumerate(starts):
        # The pre-hooks belong to the first batch and the post-hooks to the last.
        unwanted = ["pre-hook"] * (number > 0) + ["post-hook"] * (number < len(starts) - 1)
        batch = batch_at(start, node.config["batch_size"])
        overrides = Overrides(incremental=adding, batch=batch)
        config: dict[str, Any] = node.config | {key: [] for key in unwanted}
        config |= {f"__dbt_internal_microbatch_{key}": batch[key] for key in batch.keys() - {"id"}}
        try:
            context, sql = compiler.compile(replace(node, config=config), session, overrides)
            result.rows_affected = (result.rows_affected or 0) + (materialize(context, sql) or 0)
            adding = True
        except SitegenError as error:
            session.rollback()
            if number == 0:
                result.failed_batches = list(only)
                raise
            result.failed_batches.append(start.isoformat())
            result.status = "partial success"
            result.message = (
                f"{len(result.failed_batches)} of {len(starts)} batches failed. The last said: {error}"
            )
