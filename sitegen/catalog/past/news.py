"""What changed since the site was last made."""

import re
from collections.abc import Iterator, Mapping, Sequence

from sitegen.catalog.entries import Entry
from sitegen.catalog.past.entries import ColumnChange, Event, News, RowCountNotice
from sitegen.catalog.past.row_counts import unusual_range
from sitegen.manifest.facts import Facts
from sitegen.manifest.history.records import TROUBLE_LETTERS, History, Series
from sitegen.manifest.results import TableColumn
from sitegen.manifest.source_places import place_of


def find_news(
    facts: Facts,
    shown_columns: Mapping[str, list[TableColumn]],
    entries: Mapping[str, Entry],
    events: Sequence[tuple[int, Event]],
) -> News | None:
    """None until there are two runs to compare."""
    history = facts.history
    if (base := _compared_run(history)) is None:
        return None
    news = News(since=history.runs[base].started_at, removed_in_trouble=_removed_in_trouble(facts, base))
    episodes: dict[object, list[Event]] = {}
    for number, event in events:
        if number > base:
            episodes.setdefault((event.kind, event.nodes, event.test), []).append(event)
    for each in episodes.values():
        if each[-1].began:
            news.failures.append(each[-1])
        elif not each[0].began or each[0].since < each[0].at:  # else it came and went in between
            news.recoveries.append(each[-1])
    news.failures.sort(key=lambda event: event.status == "warn")
    for key, columns in shown_columns.items():
        if series := history.series.get(key):
            news.columns += _column_changes(entries[key], columns, series, base, entries)
            news.row_counts += _row_count_notice(entries[key], series, base, history)
    return news


def public_columns(facts: Facts, entries: Mapping[str, Entry]) -> dict[str, list[TableColumn]]:
    """The warehouse's columns as the site shows them. A history keeps only these, so it can be published."""
    found = {}
    for key, table in (facts.tables or {}).items():
        if key in entries and not entries[key].hidden:
            stored, node = {column.name for column in table.columns}, facts.manifest.nodes[key]
            place = place_of(node) if node.resource_type == "source" else ""
            found[key] = [
                TableColumn(
                    c.name,
                    c.type,
                    pii_origins=tuple((ref.node, ref.column) for ref in c.pii_origins),
                    place=place,
                )
                for c in entries[key].columns
                if c.name in stored
            ]
    return found


def _compared_run(history: History) -> int | None:
    """The last run of the previous site. For a first site, the last run with results but one."""
    real = [number for number, run in enumerate(history.runs) if not run.is_save]
    sites = [number for number in real[:-1] if history.runs[number].made_site]
    earlier = sites or [number for number in real if history.runs[number].letters][:-1]
    return earlier[-1] if earlier else None


def _removed_in_trouble(facts: Facts, base: int) -> int:
    """How many nodes were in trouble in the runs of the previous site, and are no longer in the project."""
    runs = facts.history.runs
    site_before = max((number for number in range(base) if runs[number].made_site), default=-1)
    return sum(
        series.runs[-1] > site_before and series.letters.rstrip("so")[-1:] in tuple(TROUBLE_LETTERS)
        for key, series in facts.history.series.items()
        if key not in facts.manifest.nodes and series.runs
    )


def _column_changes(
    entry: Entry, columns: list[TableColumn], series: Series, base: int, entries: Mapping[str, Entry]
) -> Iterator[ColumnChange]:
    before = next((listed for number, listed in reversed(series.columns.items()) if number <= base), columns)
    if before == columns or not before or not columns:
        return
    old, new = ({column.name.lower(): column for column in each} for each in (before, columns))
    for key, column in (old | new).items():
        old_type, new_type = (each[key].type if key in each else None for each in (old, new))
        if entry.columns_withheld and None in (old_type, new_type):
            continue  # it may only have been withheld
        if (old_type and old_type.lower()) != (new_type and new_type.lower()):
            yield ColumnChange(
                node=entry.id,
                column=column.name,
                old_type=old_type,
                new_type=new_type,
                readers=_readers(entry, key, entries, is_gone=new_type is None),
                tests=tuple(test.id for test in entry.tests if test.column.lower() == key),
            )


def _readers(entry: Entry, name: str, entries: Mapping[str, Entry], is_gone: bool) -> tuple[str, ...]:
    """No lineage leads to a column that is gone, so there the children's SQL is searched for its name."""
    found = [
        node
        for column in entry.columns
        if column.name.lower() == name
        for node in (*(ref.node for ref in column.outputs), *(node for node, _ in column.shapes))
    ]
    named = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.IGNORECASE)
    for child in map(entries.__getitem__, entry.children if is_gone else ()):
        if child.code and named.search(f"{child.code.source} {child.code.compiled}"):
            found.append(child.id)
    return tuple(dict.fromkeys(node for node in found if node != entry.id))


def _row_count_notice(entry: Entry, series: Series, base: int, history: History) -> list[RowCountNotice]:
    if not series.rows or (last := next(reversed(series.rows))) <= base:
        return []
    rows = series.rows[last]
    previous = next((count for number, count in reversed(series.rows.items()) if number <= base), rows)
    if previous / 2 <= rows <= previous * 2:
        return []
    past = [
        (history.runs[number].started_at, count) for number, count in series.rows.items() if number <= base
    ]
    if (usual := unusual_range(past, rows)) is None:
        return []
    return [RowCountNotice(node=entry.id, rows=rows, previous=previous, lowest=usual[0], highest=usual[1])]
