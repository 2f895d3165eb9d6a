"""A Catalog's phrases in the current language."""

from collections.abc import Mapping
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from sitegen.catalog.entries import Catalog, Entry, Problem, ResultEntry, Test
from sitegen.site.language.messages import ENGLISH, N_, Np_, Words, speaking
from sitegen.site.text.phrase_words import said

Part = TypeVar("Part", bound=Struct)

# The keys of `Entry.details` are fixed, since they are in a node's JSON. Pages show them through this.
DETAIL_LABELS = Words(
    {
        label: label
        for label in (
            N_("Strategy"),
            N_("Unique key"),
            N_("Updated at"),
            N_("Checked columns"),
            N_("Event time"),
            N_("Partitioned by"),
            N_("Clustered by"),
            N_("Contract"),
            N_("Version"),
            N_("Loader"),
            N_("Loaded at"),
            N_("Maturity"),
            N_("Arguments"),
            N_("Returns"),
            N_("Metrics"),
            N_("Grouped by"),
            N_("Measure"),
            N_("Numerator"),
            N_("Denominator"),
            N_("Formula"),
            N_("Window"),
            N_("Grain to date"),
            N_("Filter"),
            N_("Definition"),
        )
    }
    | {"Type": Np_("of an exposure or metric", "Type")}
)


def catalog_in_words(catalog: Catalog) -> Catalog:
    entries = {key: entry_in_words(entry) for key, entry in catalog.entries.items()}
    return replace(
        catalog,
        entries=entries,
        tests=list(map(_test, catalog.tests)),
        problems=_problems(catalog.problems),
        hooks=[replace(hook, outcome=_result(hook.outcome)) for hook in catalog.hooks],
        runs=[replace(run, steps=[_with_words(step, "test") for step in run.steps]) for run in catalog.runs],
    )


def entry_in_words(entry: Entry) -> Entry:
    health, verdict, freshness = entry.health, entry.verdict, entry.freshness
    if health.problems or health.upstream:
        health = replace(health, problems=_problems(health.problems), upstream=_problems(health.upstream))
    return replace(
        entry,
        health=health,
        verdict=verdict and replace(verdict, hooks=_problems(verdict.hooks)),
        details={key: said(value) for key, value in entry.details.items()},
        build=entry.build and _result(entry.build),
        freshness=freshness and replace(freshness, outcome=_result(freshness.outcome)),
        tests=list(map(_test, entry.tests)),
        code=entry.code and _with_words(entry.code, "note"),
        lineage_reason=said(entry.lineage_reason),
    )


def test_title(test: Test) -> str:
    return said(test.title_phrase)


def with_english_reasons(nodes: Mapping[str, Part]) -> dict[str, Part]:
    """For the nodes of a lineage, a baseline or a report, which programs read."""
    with speaking(ENGLISH):
        return {key: _with_words(node, "reason", "misfit") for key, node in nodes.items()}


def _with_words(part: Part, *fields: str) -> Part:
    for name in fields:
        if text := getattr(part, name, ""):
            part = replace(part, **{name: said(text)})
    return part


def _test(test: Test) -> Test:
    if not (test.sql_note or test.outcome.note):
        return test
    return replace(test, sql_note=said(test.sql_note), outcome=_result(test.outcome))


def _result(result: ResultEntry) -> ResultEntry:
    return _with_words(result, "note")


def _problems(problems: list[Problem]) -> list[Problem]:
    return [_with_words(problem, "summary") for problem in problems]
