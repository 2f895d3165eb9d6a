"""Matching the descriptions that were typed into a dictionary with the project's nodes and columns."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.facts import Facts
from sitegen.manifest.nodes import RELATIONS, Node
from sitegen.pipeline.scaffold.columns import KnownColumns, why_columns_are_fixed
from sitegen.project.editing.entries import Wanted, WantedColumn
from sitegen.site.dictionary.cells import cell_text
from sitegen.site.dictionary.reading import Typed

_NOTES_WITH_A_GUESS = 50  # each guess reads every name, and an old dictionary can have thousands of lost rows


def wanted_descriptions(
    rows: list[Typed], selected: list[Node], facts: Facts, known: KnownColumns, notes: list[str]
) -> Iterator[Wanted]:
    """Leave out what the project already says. A row that matches nothing gets a note."""
    chosen = {node.unique_id for node in selected}
    for key, own in _by_node(rows, facts, notes).items():
        node = facts.manifest.nodes[key]
        if key in chosen:
            wanted = _wanted(
                node, own, [*known.names(node), *(facts.used_columns or {}).get(key, ())], known, notes
            )
            yield from [wanted] if wanted.description or wanted.columns else []
        elif node.package_name != facts.manifest.project_name:
            notes.append(f"{own[0].place}: {node.display_name} belongs to the package {node.package_name}.")


def _by_node(rows: list[Typed], facts: Facts, notes: list[str]) -> dict[str, list[Typed]]:
    """The id tells nodes of one name apart. A row that was copied and renamed goes by its new name."""
    named, by_node = defaultdict(list), defaultdict(list)
    for node in facts.manifest.of_type(*RELATIONS):
        named[_key(node.display_name)].append(node.unique_id)
    for row in rows:
        found = named.get(_key(row.table), [])
        if not row.is_text:
            cause = f"{row.description} is left out, since it is a number, date or error and not text."
            notes.append(f"{row.place}: {cause}")
        elif row.node_id in found or len(found) == 1:
            by_node[row.node_id if row.node_id in found else found[0]].append(row)
        elif found:
            notes.append(f"{row.place}: Several tables are called '{row.table}'. Keep the ID column.")
        else:
            _note_not_found(notes, row, f"No table is called '{row.table}'.", row.table, named)
    return by_node


def _wanted(node: Node, rows: list[Typed], names: list[str], known: KnownColumns, notes: list[str]) -> Wanted:
    wanted, first = Wanted(node), dict[str, Typed]()
    declared = {_exact(name): column for name, column in node.columns.items()}
    stored = {_exact(name): name for name in names}
    # `住所1` and `住所１` may both be columns, so the width is ignored only where no name matches as it is.
    keys = {spell(key): key for spell in (_key, _exact) for key in (*stored, *declared)}
    for row in rows:
        key = keys.get(_exact(row.column)) or keys.get(_key(row.column), _key(row.column))
        text = row.description
        if (earlier := first.setdefault(key, row)).description != text:
            subject = f"{node.display_name}.{row.column}".rstrip(".")
            raise SitegenError(f"{subject} has another description in {earlier.place}.", row.place)
        if earlier is not row:
            continue
        if not key:
            wanted.description = "" if text == cell_text(node.description) else text
        elif column := declared.get(key):
            if text != cell_text(column.description):
                wanted.columns.append(WantedColumn(column.name, description=text))
        elif key not in stored:
            cause = f"{node.display_name} has no known column '{row.column}'."
            _note_not_found(notes, row, cause, row.column, chain(declared, stored))
        elif why := why_columns_are_fixed(node):
            notes.append(f"{row.place}: {node.display_name} gets no more columns, because {why}.")
        else:
            wanted.columns.append(known.column(stored[key])._replace(description=text))
    return wanted


def _key(name: str) -> str:
    """An input method may give full-width letters, or Hangul in parts."""
    return _exact(unicodedata.normalize("NFKC", name))


def _exact(name: str) -> str:
    return name.strip('"`').lower()


def _note_not_found(notes: list[str], row: Typed, cause: str, name: str, names: Iterable[str]) -> None:
    hint = did_you_mean(name, names) if len(notes) < _NOTES_WITH_A_GUESS else None
    notes.append(f"{row.place}: {cause} {hint or ''}".rstrip())
