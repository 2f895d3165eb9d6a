"""Statuses, and what a test found, in words."""

from sitegen.catalog.entries import Test
from sitegen.site.language.messages import N_, Nn_, Words, _, ngettext, number, pgettext

STATUS_WORDS = Words(
    {
        "error": N_("Error"),
        "fail": N_("Failing"),
        "stale": N_("Stale"),
        "warn": N_("Warning"),
        "ageing": N_("Going stale"),
        "skipped": N_("Skipped"),
        "outdated": N_("Outdated"),
        "not_run": N_("Not run"),
        "untested": N_("Untested"),
        "pass": N_("Passing"),
    }
)
BUILD_WORDS = STATUS_WORDS | {"pass": N_("Built")}
RUN_WORDS = STATUS_WORDS | {
    "pass": N_("Succeeded"),
    "error": N_("Errored"),
    "fail": N_("Failed"),
    "warn": N_("Warned"),
}
FRESHNESS_WORDS = STATUS_WORDS | {
    "pass": N_("Fresh"),
    "warn": N_("Going stale"),
    "fail": N_("Stale"),
    "not_run": N_("Not checked"),
    "untested": N_("Unmonitored"),
}
VERDICT_WORDS = Words(
    {
        "fail": N_("Failing checks"),
        "warn": N_("Warnings"),
        "not_run": N_("Unknown"),
        "untested": N_("Built, not tested"),
        "outdated": N_("Out of date"),
        "pass": N_("Checks passed"),
    }
)
_FAILURES = {
    "row": Nn_("{count} failing row", "{count} failing rows"),
    "value": Nn_("{count} unaccepted value", "{count} unaccepted values"),
    "repeated_value": Nn_("{count} repeated value", "{count} repeated values"),
    "repeated_combination": Nn_("{count} repeated combination", "{count} repeated combinations"),
    "result": Nn_("{count} failing result", "{count} failing results"),
}


def tallied(count: int, word: str) -> str:
    """`3 errors`, but `3 skipped`. `word` is a status's, already translated."""
    if word == _("Error"):
        return ngettext("{count} error", "{count} errors", count)
    if word == _("Warning"):
        return ngettext("{count} warning", "{count} warnings", count)
    return pgettext("as in 3 skipped", "{count} {status}", count=number(count), status=word.lower())


def failures(test: Test) -> str:
    """`2 repeated values`; nothing for a test that counted none."""
    count = test.outcome.failures
    if not (count and test.unit):
        return ""
    if test.unit == "fail_calc":
        return _("a fail_calc of {number}", number=number(count))
    found = ngettext(*_FAILURES[test.unit], count)
    return _("at least {failures}", failures=found) if test.at_limit else found
