"""Tracing SQL that quotes the run's time or id as if all runs were one, so that its trace is reused."""

import re
from contextlib import suppress
from datetime import datetime

import msgspec

from sitegen.lineage.edges import NodeLineage
from sitegen.manifest.facts import RunClock

_FIXED_START = datetime(2001, 1, 1, 1, 1, 1, 10101)
_FIXED_ID = "10101010-1010-1010-1010-101010101010"
_LINEAGES = msgspec.json.Decoder(NodeLineage)


def stand_ins(sql: str, clock: RunClock | None) -> dict[str, str]:
    """Map the start of each literal that comes from this run to a fixed one of the same length.

    A time is known by the run's own seconds and microseconds. It keeps its distance from the run's start,
    so an edit to a time zone or an offset still changes the fingerprint.
    """
    if clock is None:
        return {}
    found = {f"'{clock.id}": f"'{_FIXED_ID}"} if f"'{clock.id}" in sql else {}
    if clock.started_at.microsecond and (seconds := f":{clock.started_at:%S.%f}") in sql:
        shift = _FIXED_START - clock.started_at.replace(tzinfo=None)
        for time in re.finditer(r"'(\d{4}-\d\d-\d\d([ T])\d\d:\d\d" + re.escape(seconds) + ")", sql):
            with suppress(ValueError, OverflowError):
                found[time[0]] = "'" + (datetime.fromisoformat(time[1]) + shift).isoformat(time[2])
    return {} if any(fixed in sql for fixed in found.values()) else found


def with_stand_ins(sql: str, fixed_by_real: dict[str, str]) -> str:
    for real, fixed in fixed_by_real.items():
        sql = sql.replace(real, fixed)
    return sql


def without_stand_ins(lineage: NodeLineage, fixed_by_real: dict[str, str]) -> NodeLineage:
    """A literal may have become a column's name, without its quote, as well as part of a formula."""
    if not fixed_by_real:
        return lineage
    real_by_fixed = {fixed[1:]: real[1:] for real, fixed in fixed_by_real.items()}
    return _LINEAGES.decode(with_stand_ins(msgspec.json.encode(lineage).decode(), real_by_fixed))
