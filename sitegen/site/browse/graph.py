"""The lineage explorer's data. Read by `static/js/explorer/graph.js`.

One file holds the DAG. Columns, formulas and tests are in shards, which load as a trace reaches them.
Nodes refer to each other by their number in the first file.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Mapping

from msgspec import Struct

from sitegen.catalog.entries import TROUBLE, Catalog, ColumnEntry, Entry, Former
from sitegen.catalog.readers.uses import ANY_TABLE, ConfigUse, Readers, TestUse
from sitegen.interrupting import interruptible
from sitegen.phrases import phrase
from sitegen.site.browse.folders import folder_of
from sitegen.site.browse.scripts import Interner, data_script, unusual_anchor
from sitegen.site.language.messages import _
from sitegen.site.text.ageing import Ageing, ageing_of_health, ageing_of_result
from sitegen.site.text.long_names import short_names
from sitegen.site.text.markdown import shortened
from sitegen.site.text.metric_words import metric_sentence
from sitegen.site.text.node_words import KIND_WORDS
from sitegen.site.text.phrase_words import said
from sitegen.site.text.status_words import VERDICT_WORDS
from sitegen.site.urls import anchor_of_test

NODES_PER_SHARD = 16
CROWDED_FOLDER = 40
LONGEST_SUMMARY = 280
_NEVER_TRACED = ("analysis", "function")


class _Traits(Struct, frozen=True, rename="camel", gc=False):
    """Attributes that many nodes share, stored once."""

    type: str
    layer: str
    status: str
    verdict: str  # an exposure's status in words
    trouble_above: bool
    change: str
    lineage: str
    materialized: str
    access: str
    version_age: str
    group: str
    owners: tuple[str, ...]
    tags: tuple[str, ...]
    folder: tuple[str, ...]
    properties_path: str


def graph_files(catalog: Catalog, urls: Mapping[str, str], plain: Callable[[str], str]) -> dict[str, bytes]:
    entries = [*_outside_tables(catalog), *catalog.entries.values()]
    numbers = {entry.id: number for number, entry in enumerate(entries)}
    # Files from two generations of the site would join the wrong nodes; the stamp tells them apart.
    stamp = hashlib.sha256(repr(list(numbers)).encode()).hexdigest()[:10]
    traits: Interner[_Traits] = Interner()
    folders = _folders(entries, catalog.project)
    readers, short = catalog.readers, short_names(entry.title for entry in entries)
    ageing = {test.id: ageing_of_result(test.outcome) for test in catalog.tests}
    nodes = [
        _node(
            e,
            urls.get(e.id, ""),
            traits[_traits(e, folders[e.id])],
            short.get(e.title, ""),
            readers.tests.get(e.id, []),
            numbers,
        )
        for e in interruptible(entries)
    ]
    index = {"project": catalog.project, "stamp": stamp, "shardSize": NODES_PER_SHARD}
    hooks = [_config(use, numbers) for use in readers.configs.get(ANY_TABLE, ())]
    files = data_script("graph/index", index | {"anywhere": hooks, "traits": list(traits), "nodes": nodes})
    for number, start in enumerate(interruptible(range(0, len(entries), NODES_PER_SHARD))):
        details = [
            _details(e, _columns(e), readers, ageing, numbers, plain)
            | _former(e.id, catalog.former, ageing, numbers, plain)
            for e in entries[start : start + NODES_PER_SHARD]
        ]
        files |= data_script(f"graph/{number}", {"stamp": stamp, "nodes": details})
    return files


def _tables_read(entry: Entry) -> set[str]:
    inputs = {ref.node for column in entry.columns for ref in column.inputs}
    return inputs | {ref.node for ref in entry.reads} | {edge.node for edge in entry.indirect}


def _outside_tables(catalog: Catalog) -> list[Entry]:
    """Return placeholder entries for tables that SQL names but the project does not declare."""
    ids = {node_id for entry in catalog.entries.values() for node_id in _tables_read(entry)}
    return [
        Entry(id=node_id, type="outside", name=node_id.partition(".")[2], package="", layer="source")
        for node_id in sorted(ids - catalog.entries.keys())
    ]


def _folders(entries: list[Entry], project: str) -> dict[str, tuple[str, ...]]:
    """Assign each node a folder. A crowded folder is split by layer, so that a flat project has structure."""
    inside: defaultdict[tuple[str, ...], list[Entry]] = defaultdict(list)
    for entry in entries:
        folder = (_("outside the project"),) if entry.type == "outside" else folder_of(entry, project)
        inside[folder].append(entry)
    folders: dict[str, tuple[str, ...]] = {}
    for folder, members in inside.items():
        divided = len(members) > CROWDED_FOLDER and len({entry.layer for entry in members}) > 1
        folders |= {entry.id: (*folder, _layer_name(entry)) if divided else folder for entry in members}
    return folders


def _layer_name(entry: Entry) -> str:
    return _("{layer} layer", layer=KIND_WORDS[entry.layer].lower())


def _traits(entry: Entry, folder: tuple[str, ...]) -> _Traits:
    return _Traits(
        type=entry.type,
        layer=entry.layer,
        status=_status(entry),
        verdict=VERDICT_WORDS[entry.verdict.status] if entry.verdict else "",
        trouble_above=entry.health.upstream_count > 0,
        change=entry.change,
        lineage=_lineage_status(entry),
        materialized=entry.type if entry.type in ("seed", "snapshot") else entry.materialized,
        access=entry.access,
        version_age=entry.version_age,
        group=entry.group,
        owners=tuple(owner.name for owner in entry.owners),
        tags=tuple(entry.tags),
        folder=folder,
        properties_path=entry.properties_path,
    )


def _lineage_status(entry: Entry) -> str:
    return "untraced" if entry.type in _NEVER_TRACED else entry.lineage_status


def _status(entry: Entry) -> str:
    """Empty for what nothing checks, such as a metric."""
    if entry.verdict:
        return entry.verdict.status
    return entry.health.state if entry.is_checked or entry.health.status in TROUBLE else ""


def _node(
    entry: Entry, url: str, traits: int, short_title: str, tests: list[TestUse], numbers: Mapping[str, int]
) -> tuple[object, ...]:
    undeclared = _tables_read(entry) - {entry.id, *entry.parents}
    tested_with = {node_id for test in tests if entry.id in test.parents for node_id in test.parents}
    return (
        entry.id,
        entry.name,
        url,
        entry.path,
        entry.fqn or [entry.package, *entry.name.split(".")],
        traits,
        sum(not column.missing for column in entry.columns),
        len(tests),
        entry.label,
        short_title,
        ageing_of_health(entry),
        [numbers[parent] for parent in entry.parents],
        sorted(numbers[other] for other in undeclared),
        sorted(numbers[other] for other in tested_with - {entry.id}),
    )


def _former(
    node_id: str,
    former: Former,
    test_ageing: Mapping[str, Ageing | None],
    numbers: Mapping[str, int],
    plain: Callable[[str], str],
) -> dict[str, object]:
    """Return the details from which a column that is gone is traced, if they differ."""
    if not (entry := former.entries.get(node_id)):
        return {}
    details = _details(
        entry, _columns(entry) if entry.metric else entry.columns, former.readers, test_ageing, numbers, plain
    )
    return {
        "gone": [column.name for column in entry.columns if column.missing],
        "former": {key: details[key] for key in ("lineage", "reason", "columns", "uses", "tests", "configs")},
    }


def _details(
    entry: Entry,
    columns: list[ColumnEntry],
    readers: Readers,
    test_ageing: Mapping[str, Ageing | None],
    numbers: Mapping[str, int],
    plain: Callable[[str], str],
) -> dict[str, object]:
    return {
        "summary": shortened(plain(entry.description), LONGEST_SUMMARY),
        "lineage": _lineage_status(entry),
        "reason": said(entry.lineage_reason),
        "columns": [
            (
                column.name,
                column.type,
                column.kind,
                column.formula,
                column.description if entry.metric else shortened(plain(column.description), LONGEST_SUMMARY),
                unusual_anchor(column.name),
                [(numbers[ref.node], ref.column) for ref in column.inputs if ref.node in numbers],
            )
            for column in columns
        ],
        "uses": [
            (numbers[node_id], column, role)
            for node_id, column, role in _uses(entry, columns)
            if node_id in numbers
        ],
        "conditions": [
            (each.clause, each.expression, each.columns, each.some_rows) for each in entry.conditions
        ],
        "tests": [_test(test, test_ageing.get(test.id), numbers) for test in readers.tests.get(entry.id, ())],
        "configs": [_config(use, numbers) for use in readers.configs.get(entry.id, ())],
        "problems": [
            (numbers.get(problem.node), problem.state, said(problem.summary))
            for problem in (*entry.health.problems, *entry.health.upstream)
        ],
        "unlisted": entry.health.upstream_count - len(entry.health.upstream),
    }


def _columns(entry: Entry) -> list[ColumnEntry]:
    """A metric is traced as a node with one column."""
    if metric := entry.metric:
        name, sentence = metric.definition.name, metric_sentence(metric.definition)
        return [
            ColumnEntry(
                name=name, kind="metric", formula=metric.formula, description=sentence, inputs=metric.inputs
            )
        ]
    return [column for column in entry.columns if not column.missing]


def _uses(entry: Entry, columns: list[ColumnEntry]) -> list[tuple[str, str, str]]:
    """Return (node, column, role) for each input that is used other than to compute a column."""
    indirect = [(edge.node, edge.column, str(edge.role)) for edge in entry.indirect]
    known = {(ref.node, ref.column) for column in columns for ref in column.inputs}
    known -= {(ref.node, ref.column) for ref in entry.reshapes}
    known |= {(edge.node, edge.column) for edge in entry.indirect}
    return indirect + [(r.node, r.column, "read") for r in entry.reads if (r.node, r.column) not in known]


def _test(test: TestUse, ageing: Ageing | None, numbers: Mapping[str, int]) -> tuple[object, ...]:
    label = said(phrase("test_on_column", kind=test.kind, column=test.column)) if test.column else test.name
    return numbers.get(test.home), label, test.columns, test.status, ageing, anchor_of_test(test.id)


def _config(use: ConfigUse, numbers: Mapping[str, int]) -> tuple[object, ...]:
    columns = None if use.columns is None else sorted(use.columns)
    return use.node, use.setting, columns, use.is_certain, numbers.get(use.reshapes or "")
