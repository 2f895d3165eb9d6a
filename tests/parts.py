"""The real parts that some tests need, and what happens where one is missing."""

import os

import pytest

IS_QUICK = bool(os.environ.get("SITEGEN_TEST_QUICK"))
_NEEDS = "needs "
_NOT_QUICK = "is left to `make test`"
_FROM_THE_SYSTEM = ("Chromium", "Firefox", "geckodriver", "PostgreSQL", "faketime", "actionlint")


def require(part, found):
    """Gives `found`, which is false if the part is not installed. `make quick` uses no part."""
    if IS_QUICK:
        pytest.skip(_NOT_QUICK)
    return found or unavailable(_NEEDS + part)


def unavailable(reason):
    """Skip for want of a real part, except in CI, where every part must be there."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def summary_of_skips(reasons):
    """A line on what to install, and a line for the skips that no install would mend."""
    parts = sorted({each.removeprefix(_NEEDS) for each in reasons if each.startswith(_NEEDS)})
    ways = {
        "`make oracle` installs": [part for part in parts if part not in _FROM_THE_SYSTEM],
        "`.ci/run` or your package manager installs": [part for part in parts if part in _FROM_THE_SYSTEM],
    }
    if parts:
        count = sum(each.startswith(_NEEDS) for each in reasons)
        advice = "; ".join(f"{way} {', '.join(names)}" for way, names in ways.items() if names)
        yield f"Skipped {count} for want of a real part: {advice}."
    if others := [each for each in reasons if not each.startswith(_NEEDS) and each != _NOT_QUICK]:
        yield f"Skipped {len(others)} here: {'; '.join(sorted(set(others)))}."
    if IS_QUICK:
        yield "This was a sample, with no browser, server or dbt. `make test` runs everything."
