"""Working out the changes to the project's YAML files. Nothing is built, and none of them is written."""

from dataclasses import dataclass, replace
from pathlib import Path

from sitegen.manifest.nodes import Node
from sitegen.parallel import Workers
from sitegen.pipeline.engine.connect import connect
from sitegen.pipeline.engine.read_facts import read_project_and_facts
from sitegen.pipeline.options import Options
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.paths import Paths
from sitegen.pipeline.plan import current_trial
from sitegen.pipeline.scaffold.columns import KnownColumns, why_columns_are_fixed
from sitegen.pipeline.scaffold.source_tables import names_whole_source, undeclared_tables
from sitegen.pipeline.scaffold.typed import wanted_descriptions
from sitegen.pipeline.select import select_nodes
from sitegen.pipeline.trace import Tracer
from sitegen.progress import Progress
from sitegen.project.editing.entries import EntryWriter, Wanted
from sitegen.project.editing.files import FileChange, YamlFiles
from sitegen.site.dictionary.reading import read_typed
from sitegen.site.settings import read_settings
from sitegen.warehouse.connection import Access


@dataclass(frozen=True)
class Scaffolded:
    changes: list[FileChange]
    added: dict[str, int]  # how many of each kind: model, source table, column, type, description, ...
    notes: list[str]  # what was left out, and why


def plan_scaffold(
    paths: Paths, options: Options, dictionary: Path | None, overwrite: bool, progress: Progress
) -> Scaffolded:
    typed = read_typed(dictionary, read_settings(paths.root).all_languages()) if dictionary else None
    with Workers() as workers:
        tracer = Tracer(paths.cache("lineage"), workers)
        everything = replace(options, select=(), exclude=(), selector=None)
        parsed, facts = read_project_and_facts(paths, everything, progress, workers, tracer.trace_all)
        lineage = tracer.trace_with_tests(facts).models  # which keeps the tests' traces in the cache
    parsed, notes = replace(parsed, options=options), list[str]()
    files, known = YamlFiles(parsed.project.own), KnownColumns(facts, lineage, notes)
    writer, nodes = EntryWriter(files, overwrite, notes), _selected(parsed, files)
    if typed is not None:
        for wanted in wanted_descriptions(typed, nodes, facts, known, notes):
            writer.complete(wanted)
    else:
        for node in nodes:
            writer.complete(Wanted(node, columns=[] if why_columns_are_fixed(node) else known.of(node)))
        if facts.tables is not None:
            _add_source_tables(parsed, files, known, writer)
    changes = list(files.changes(notes))
    return Scaffolded(changes, dict(+writer.added) if changes else {}, notes)


def _selected(parsed: ParsedProject, files: YamlFiles) -> list[Node]:
    """A source with no tables yet has no nodes, so its selector is taken out before it can draw a warning."""
    options, own = parsed.options, parsed.manifest.project_name
    empty = [str(each.content.get("name")) for each in files.sources() if not each.content.get("tables")]
    words = " ".join(options.select).split()
    rest = [
        word for word in words if "*" in word or not any(names_whole_source(word, name) for name in empty)
    ]
    if words and not rest:
        return []
    nodes = select_nodes(
        replace(parsed, options=replace(options, select=rest)), "model", "seed", "snapshot", "source"
    )
    return sorted(
        (n for n in nodes if n.package_name == own and not n.is_outside), key=lambda node: node.name
    )


def _add_source_tables(
    parsed: ParsedProject, files: YamlFiles, known: KnownColumns, writer: EntryWriter
) -> None:
    trial = current_trial(parsed.project, parsed.paths)
    with connect(parsed, Access.READ, trial=trial) as runtime, runtime.database.session() as session:
        for source, node, table in undeclared_tables(parsed, files.sources(), session):
            node.name, needs_quotes = known.spelled(node.name)
            columns = [known.column(column.name, column.type) for column in table.columns]
            writer.add_table(source, Wanted(node, columns=columns), needs_quotes)
