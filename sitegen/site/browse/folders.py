"""The folder in which the tree and the explorer show a node."""

from sitegen.catalog.entries import Entry, MacroEntry
from sitegen.site.urls import SECTIONS

_IN_OWN_FILE = frozenset({"model", "seed", "snapshot", "analysis", "function"})


def folder_of(entry: Entry | MacroEntry, project: str) -> tuple[str, ...]:
    """Return the file's folder, under its package. Nodes declared in YAML are grouped by type instead."""
    package = () if entry.package in (project, "") else (entry.package,)
    on_disk = entry.path.split("/")[:-1]
    if isinstance(entry, MacroEntry):
        return (*package, *(on_disk or ["macros"]))
    if entry.type == "source":
        return (*package, SECTIONS["source"], entry.name.partition(".")[0])
    if entry.type in _IN_OWN_FILE and on_disk:
        return (*package, *on_disk)
    return (*package, SECTIONS[entry.type])
