"""The rows of the list of problems."""

import math
from collections import defaultdict
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from sitegen.catalog.entries import Catalog, Problem, Reach, ResultEntry
from sitegen.catalog.reach import Dag
from sitegen.site.links import Link, Links
from sitegen.site.text.status_words import failures

_FEWEST_FOLDED, _MOST_LISTED = 3, 50


class ProblemRow(Struct, kw_only=True, gc=False):
    problem: Problem
    link: Link | None
    others: list[Link]  # the other nodes that its test checks
    outcome: ResultEntry | None = None  # None for a hidden node's
    found: str = ""  # "2 repeated values"
    age: float | None = None
    owner: str
    reach: Reach
    exposures: list[Link]
    # Set on a row that stands for several tables of one source.
    source: str = ""
    tables: list["ProblemRow"] = []
    unlisted: int = 0


def problem_rows(catalog: Catalog, links: Links) -> list[ProblemRow]:
    if not catalog.problems:
        return []
    tests, dag = {test.id: test for test in catalog.tests}, Dag(catalog.entries)
    hooks = {hook.name: hook.outcome for hook in catalog.hooks}
    rows = []
    for problem in catalog.problems:
        entry, reach = catalog.entries.get(problem.node), dag.reach(*problem.nodes)
        row = ProblemRow(
            problem=problem,
            link=links[entry.id] if entry else None,
            others=[links[key] for key in problem.nodes[1:]],
            outcome=hooks.get(problem.hook),
            owner=", ".join(owner.name for owner in problem.owners),
            reach=reach,
            exposures=[links[key] for key in reach.first_exposures],
        )
        if test := tests.get(problem.test):
            row.outcome, row.found = test.outcome, failures(test)
        elif entry and problem.kind == "build":
            row.outcome = entry.build
        elif entry and entry.freshness and problem.kind == "freshness":
            row.outcome, row.age = entry.freshness.outcome, entry.freshness.age
        rows.append(row)
    return rows


def fold_by_source(rows: list[ProblemRow], catalog: Catalog, links: Links) -> list[ProblemRow]:
    """One stopped loader makes all its tables stale. They become one row, where the first of them stood."""

    def kind(row: ProblemRow) -> tuple[str, str, str] | None:
        if row.problem.kind != "freshness":
            return None
        entry = catalog.entries[row.problem.node]
        return entry.package, entry.name.partition(".")[0], row.problem.status

    alike = defaultdict(list)
    for row in rows:
        alike[kind(row)].append(row)
    dag, folded = cache(lambda: Dag(catalog.entries)), []
    for row in rows:
        key = kind(row)
        if key is None or len(alike[key]) < _FEWEST_FOLDED:
            folded.append(row)
        elif row is alike[key][0]:
            folded.append(_as_one(key[1], alike[key], dag(), links))
    return folded


def _as_one(source: str, tables: list[ProblemRow], dag: Dag, links: Links) -> ProblemRow:
    reach = dag.reach(*(row.problem.node for row in tables))
    earliest = min(tables, key=lambda row: row.problem.since or math.inf)
    return replace(
        earliest,
        source=source,
        tables=tables[:_MOST_LISTED],
        unlisted=max(0, len(tables) - _MOST_LISTED),
        outcome=None,
        owner=", ".join(dict.fromkeys(owner.name for row in tables for owner in row.problem.owners)),
        reach=reach,
        exposures=[links[key] for key in reach.first_exposures],
    )
