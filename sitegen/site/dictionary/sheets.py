"""The dictionary's rows. All of them come from the Catalog, so they hold only what pages show."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from sitegen.catalog.entries import Catalog, Entry
from sitegen.interrupting import interruptible
from sitegen.site.dictionary.cells import CHECK, COLUMN, DESCRIPTION, ID, TABLE, cell_text, check_of
from sitegen.site.language.messages import Np_, _, pgettext
from sitegen.site.text.catalog_words import test_title
from sitegen.site.text.node_words import KIND_WORDS

MOST_ORIGINS = 10
_TYPES = ("model", "snapshot", "seed", "source")
# Each heading with its width in characters. A width of 0 hides the column.
_TESTS_AND_OWNER = {Np_("dictionary", "Tests"): 22, Np_("dictionary", "Owner"): 18}
_OF_COLUMNS = {
    TABLE: 30,
    COLUMN: 28,
    Np_("dictionary", "Type"): 16,
    DESCRIPTION: 60,
    Np_("dictionary", "Origin"): 64,
    **_TESTS_AND_OWNER,
    Np_("dictionary", "Personal data"): 16,
}
_OF_TABLES = {
    TABLE: 30,
    Np_("dictionary", "Kind"): 12,
    DESCRIPTION: 60,
    Np_("dictionary", "Relation"): 44,
    **_TESTS_AND_OWNER,
}


class Sheet(NamedTuple):
    name: str
    headings: tuple[str, ...]
    widths: tuple[int, ...]
    rows: list[tuple[str, ...]]


def dictionary_sheets(catalog: Catalog) -> tuple[Sheet, Sheet]:
    """Return the sheet of columns and the sheet of tables."""
    columns = _empty_sheet(pgettext("sheet", "Columns"), _OF_COLUMNS)
    tables = _empty_sheet(pgettext("sheet", "Tables"), _OF_TABLES)
    kinds, yes = {kind: KIND_WORDS[kind].lower() for kind in _TYPES}, pgettext("dictionary", "yes")
    origins, text, check = _origins(catalog), cache(cell_text), cache(check_of)
    origin_text = cache(lambda found: cell_text(_listed(found)))
    in_order = sorted(catalog.shown(*_TYPES), key=lambda e: (_TYPES.index(e.type), e.name, e.id))
    for entry in interruptible(in_order):
        name, key, own = text(entry.name), text(entry.id), origins[entry.id]
        owner, tests = text(", ".join(each.name for each in entry.owners)), _tests(entry)
        said = text(entry.description)
        tables.rows.append(
            (name, kinds[entry.type], said, text(entry.relation), tests.get("", ""), owner, key, check(said))
        )
        for column in entry.columns:
            if not column.missing:
                said = text(column.description)
                own_name, kind, origin = text(column.name), text(column.type), origin_text(own[column.name])
                tested, pii = tests.get(column.name, ""), yes if column.pii else ""
                columns.rows.append(
                    (name, own_name, kind, said, origin, tested, owner, pii, key, check(said))
                )
    return columns, tables


def _empty_sheet(name: str, widths: dict[str, int]) -> Sheet:
    return Sheet(name, (*map(_, widths), ID, CHECK), (*widths.values(), 0, 0), [])


def _tests(entry: Entry) -> dict[str, str]:
    """By column, and under "" those of the whole table."""
    names = defaultdict(list)
    for test in entry.tests:
        names[test.column].append(test.kind if test.column else test_title(test))
    return {column: cell_text(", ".join(sorted(set(own)))) for column, own in names.items()}


def _origins(catalog: Catalog) -> dict[str, dict[str, tuple[str, ...]]]:
    """By node and column, the first few columns of sources and seeds where its value starts."""
    found: dict[str, dict[str, tuple[str, ...]]] = {}

    def of_input(node_id: str, column: str) -> tuple[str, ...]:
        if (known := found.get(node_id, {}).get(column)) is not None:
            return known
        name = catalog.entries[node_id].name if node_id in catalog.entries else node_id.partition(".")[2]
        return (f"{name}.{column}" if column else name,)

    for entry in interruptible(catalog.shown(*_TYPES)):  # parents first
        own = found[entry.id] = {}
        for column in entry.columns:
            if not entry.lineage_status:
                own[column.name] = (f"{entry.name}.{column.name}",)
            elif len(column.inputs) == 1:
                own[column.name] = of_input(column.inputs[0].node, column.inputs[0].column)
            elif column.inputs or column.kind == "constant":
                above = {each for ref in column.inputs for each in of_input(ref.node, ref.column)}
                own[column.name] = tuple(sorted(above)[: MOST_ORIGINS + 1])
            else:
                own[column.name] = () if column.kind and entry.lineage_status == "traced" else (_("unknown"),)
    return found


def _listed(origins: tuple[str, ...]) -> str:
    return ", ".join(origins[:MOST_ORIGINS]) + (", …" if len(origins) > MOST_ORIGINS else "")
