"""The part of a history that a site carries, and taking it back in.

It holds no error text, nothing of a hidden node but its statuses, and no digest that could confirm a guess
at a value that the site withholds.
"""

from collections import Counter
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from sitegen.cache import digest
from sitegen.catalog.privacy.safe_errors import public_error
from sitegen.catalog.privacy.sql_guard import SqlGuard
from sitegen.catalog.runs import command_name
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import Graph
from sitegen.manifest.history.records import History, Series
from sitegen.manifest.history.standing import evidence_about, results_by_node, standing
from sitegen.manifest.nodes import TESTS, Manifest, Node
from sitegen.manifest.results import Result

# Enough to tell two databases apart, and too little to recover a host's name.
_DATABASE_DIGITS = 4


def public_ids(manifest: Manifest) -> dict[str, str]:
    """Each node's id in a published history. A test whose own id may spell a secret is numbered."""
    withheld = (t for t in manifest.of_type(*TESTS) if t.environment_keys or _involves_hidden(t, manifest))
    return {key: key for key in manifest.nodes} | _numbered_ids(withheld)


def _numbered_ids(tests: Iterable[Node]) -> dict[str, str]:
    ids: dict[str, str] = {}
    numbered: Counter[str] = Counter()
    for test in tests:
        subject = test.attached_node or next(iter(test.depends_on.nodes), "")
        # Two digits keep it apart from its neighbours when those change, and can confirm no guess.
        kind = test.test_metadata.name if test.test_metadata else test.name
        mark = digest(f"{kind} {'' if test.environment_keys else test.column_name}".encode())[:2]
        numbered[stem := f"{test.resource_type}.withheld.{subject}.{mark}"] += 1
        ids[test.unique_id] = f"{stem}.{numbered[stem]}"
    return ids


def _own_ids(published: History, manifest: Manifest) -> dict[str, str]:
    """Each node's id, by its id in `published`. A test's model may have been hidden, or shown, since then."""
    now = public_ids(manifest)
    ids = {public: key for key, public in now.items()}
    if published.series.keys() - ids:
        for key, numbered in _numbered_ids(manifest.of_type(*TESTS)).items():
            if now[key] not in published.series:
                ids.setdefault(numbered if now[key] == key else key, key)
    return ids


def published_history(history: History, facts: Facts, ids: Mapping[str, str], guard: SqlGuard) -> History:
    manifest, nodes = facts.manifest, facts.manifest.nodes
    hidden = {key for key, node in nodes.items() if _involves_hidden(node, manifest)}
    private = hidden | set(filter(guard.hides_values, nodes))
    # A node's fingerprint covers what it tests, and the ephemeral models that it inlines.
    covered = {key for key in private if nodes[key].is_ephemeral}
    private |= Graph(manifest).descendants(covered) if covered else set()
    private |= {
        test.unique_id for test in manifest.of_type(*TESTS) if not private.isdisjoint(test.depends_on.nodes)
    }
    carried = {
        key: series for key, series in history.series.items() if series.is_carried and key not in nodes
    }
    saves = {run.id for run in history.runs if run.is_save}

    def public(result: Result) -> Result:
        key = result.unique_id
        is_current = result.fingerprint == nodes[key].fingerprint and result.query in facts.queries.get(
            key, ()
        )
        reads_environment = any(read.startswith(("env:", "private:")) for read in result.reads)
        note = public_error(result, nodes[key]) if result.failed else ""
        found = replace(
            result,
            unique_id=ids[key],
            message=None,
            thread="",
            relation="",
            rows_affected=None,
            note=note,
            is_published=False,
        )
        if key in private or reads_environment or not is_current:
            found.fingerprint, found.query, found.reads = "", "", []
        return _without_figures(found) if key in hidden else found

    def public_series(key: str, series: Series) -> Series:
        if key in hidden:
            return replace(
                series, milliseconds=[0] * len(series.runs), failures={}, rows={}, ages={}, columns={}
            )
        if key in guard.withheld_columns:  # an earlier list may name what is withheld now
            return replace(series, columns=dict(list(series.columns.items())[-1:]))
        for number in list(series.columns)[:-1]:  # or an origin that is hidden now
            if any(column.pii_origins for column in series.columns[number]):
                plain = [replace(column, pii_origins=()) for column in series.columns[number]]
                series = replace(series, columns=series.columns | {number: plain})
        return series

    return History(
        project=manifest.project_name,
        database=history.database[:_DATABASE_DIGITS],
        runs=[replace(run, command=command_name(run.command), tables="") for run in history.runs],
        evidence=[
            public(result) if result.unique_id in nodes else result
            for result in evidence_about(history, facts.trial_id)
            if result.run_id not in saves
            if result.unique_id in nodes or (result.unique_id in carried and result.is_published)
        ],
        series={
            ids[key]: public_series(key, series) for key, series in history.series.items() if key in nodes
        }
        | carried,
    )


def is_same_database(published: History, own: History) -> bool:
    return published.database == own.database[:_DATABASE_DIGITS]


def taken_in(published: History, own: History, manifest: Manifest, is_local: bool) -> History:
    """A published history under this project's ids, with only the evidence that speaks of this database.

    A file of the same name on another machine is another database, but its failures are kept for safety.
    """
    ids: Mapping[str, str] = _own_ids(published, manifest)
    is_same, numbers = is_same_database(published, own), published.numbers
    evidence = [
        replace(result, unique_id=ids.get(result.unique_id, result.unique_id), trial_id="", is_published=True)
        for result in sorted(published.evidence, key=lambda result: numbers[result.run_id])
        if is_same
    ]
    if is_local:
        by_node = results_by_node(History(evidence=evidence))
        evidence = [result for result in map(standing, by_node.values()) if result.is_trouble]
    runs = published.runs
    if is_local or not is_same:
        runs = [replace(run, is_foreign=True, is_damaged=False) for run in runs]
    series = {
        ids.get(key, key): each
        if (key not in ids) == each.is_carried
        else replace(each, is_carried=key not in ids)
        for key, each in published.series.items()
    }
    return replace(published, runs=runs, evidence=evidence, series=series)


def _involves_hidden(node: Node, manifest: Manifest) -> bool:
    parents = map(manifest.nodes.get, node.depends_on.nodes if node.resource_type in TESTS else ())
    return node.is_hidden or any(parent and parent.is_hidden for parent in parents)


def _without_figures(result: Result) -> Result:
    freshness = result.freshness and replace(result.freshness, max_loaded_at=None)
    return replace(result, seconds=0.0, failures=None, rows=None, note="", freshness=freshness)
