"""What a label says later on. A static page cannot know when it is read, so `page.js` applies these."""

import json
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from sitegen.catalog.entries import Entry, ResultEntry
from sitegen.catalog.health import SHELF_LIFE
from sitegen.site.language.messages import N_, _, number
from sitegen.site.text.status_words import VERDICT_WORDS

MAY_BE_STALE = N_("May be stale")
_PASSED = N_("Passed {age} ago")


class Ageing(NamedTuple):
    at: int  # what `{age}` in a text is counted from
    steps: tuple[tuple[int, str], ...]  # of those whose time has passed, the last gives the text


def ageing(at: float | None, when_old: str, *earlier: tuple[float | None, str]) -> Ageing | None:
    """`when_old`, unless it is empty, is for when `at` is past its shelf life."""
    if at is None:
        return None
    steps = [*earlier, (at + SHELF_LIFE, when_old)]
    return Ageing(int(at), tuple((int(time), text) for time, text in steps if time and text))


def ageing_of_health(entry: Entry) -> Ageing | None:
    """A source stays fresh until its newest row is too old, however long ago that row was seen."""
    health, verdict = entry.health, entry.verdict
    if verdict and verdict.status in ("pass", "untested"):
        return ageing(verdict.checked_at, "", (verdict.expires_at, VERDICT_WORDS["outdated"]))
    if health.expires_at is None:
        return None
    when_old = _(_PASSED) if health.status == "pass" and entry.tests else ""
    rows_expire_at = entry.freshness.expires_at if entry.freshness else None
    return ageing(health.checked_at, when_old, (rows_expire_at, _(MAY_BE_STALE)))


def ageing_of_result(result: ResultEntry) -> Ageing | None:
    return ageing(result.at, _(_PASSED)) if result.status == "pass" else None


@lru_cache(maxsize=1024)  # many results are of the same second
def attributes(ageing: Ageing | None) -> Markup:
    if ageing is None or not ageing.steps:
        return Markup()
    return Markup(' data-at="{}" data-later="{}"').format(
        ageing.at, json.dumps(ageing.steps, ensure_ascii=False)
    )


def tally_attributes(counts: Mapping[str, int], newest: float | None) -> Markup:
    """For the element around a tally of tests, whose last count, that of the passes, ages."""
    if not (newest and counts.get("pass")):
        return Markup()
    aged = ageing(newest, _("{count} passed {age} ago", count=number(counts["pass"])))
    return Markup(" data-tally") + attributes(aged)
