"""The YAML files that describe models, sources and the rest, with their Jinja and doc blocks rendered."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.faults import fault_of
from sitegen.manifest.nodes import DeclaredColumn, Doc
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.project.gaps import Gap, gaps_in, partly_rendered, without_gaps
from sitegen.project.nodes.model_semantics import has_semantic_model, metric_of, semantic_model_of
from sitegen.project.settings.package import Package, SourceFile
from sitegen.project.settings.project import Project
from sitegen.project.yaml_entry import ErrorCollector, YamlEntry
from sitegen.templating.jinja.basics import plain
from sitegen.templating.jinja.blocks import Block, find_blocks
from sitegen.templating.jinja.templates import has_jinja
from sitegen.templating.settings import SettingsRenderer, holds_environment
from sitegen.yamlfile import parse_mapping

SECTIONS = (
    *("models", "seeds", "snapshots", "analyses", "sources", "macros", "data_tests", "unit_tests"),
    *("exposures", "groups", "metrics", "semantic_models", "saved_queries", "functions"),
)
_COLUMN_KEYS = frozenset(
    {
        "name",
        "description",
        "data_tests",
        "tests",
        "data_type",
        "meta",
        "tags",
        "config",
        "constraints",
        "quote",
    }
)
_CONSTRAINT_TYPES = ("check", "not_null", "unique", "primary_key", "foreign_key", "custom")
_CONSTRAINT: Mapping[str, object] = {
    **dict.fromkeys(("type", "name", "expression")),
    **dict.fromkeys(("warn_unenforced", "warn_unsupported"), True),
    "to": None,
    "to_columns": [],
}
_RENDERED_LATER = frozenset(
    {
        "description",
        "tests",
        "data_tests",
        "loaded_at_query",
        "pre_hook",
        "post_hook",
        "pre-hook",
        "post-hook",
    }
)
# Without these it is not known which nodes an entry declares or describes.
_IDENTIFYING = frozenset(
    {"name", "tables", "overrides", "versions", "v", "latest_version", "defined_in", "model", "relation"}
)
_REF_OR_SOURCE = re.compile(r"\s*(ref|source)\s*\(")
_BLOCK_OF_TEXT = re.compile(r"(?<!description): +[|>]\s")
_SEMANTIC_TEMPLATES = _RENDERED_LATER | {"filter", "where", "group_by", "order_by"}


@dataclass(frozen=True, slots=True)
class PropertiesEntry:
    """One entry of a YAML section such as `models:`, with its file, package and Jinja renderer."""

    entry: YamlEntry
    file: SourceFile
    package: Package
    renderer: SettingsRenderer
    later_gaps: list[Gap]  # where to add what fails to render as the entry is read
    gaps: tuple[Gap, ...] = ()  # the values that were left out of `entry`
    written: YamlEntry | None = None  # `entry` before it was rendered

    def description(self, entry: YamlEntry | None = None) -> str:
        entry = entry or self.entry
        try:
            description: str = self.renderer.render_text(entry.text("description"), native=False)
        except SitegenError as error:
            self.later_gaps.append(Gap(entry.error(error.cause, "description", error.hint)))
            return entry.text("description")
        return description

    def templated_config(self) -> JsonObject:
        """The values under `config` that hold Jinja, as they are written."""
        config = self.written.get("config") if self.written else None
        items = config.items() if isinstance(config, dict) else ()
        return {key: plain(value) for key, value in items if has_jinja(str(value))}

    def columns(self) -> dict[str, DeclaredColumn]:
        columns = map(self._column, self.entry.entries("columns"))
        return {column.name: column for column in columns}

    def _column(self, entry: YamlEntry) -> DeclaredColumn:
        column = DeclaredColumn(
            name=entry.required("name"), description=self.description(entry), line=entry.line
        )
        if entry.values.keys() - {"name", "description", "data_tests", "tests"}:
            column.data_type = entry.text("data_type") or None
            column.meta = entry.mapping("meta") | entry.child("config").mapping("meta")
            column.tags = column_tags(entry)
            column.constraints = constraints(entry)
            column.policy_tags = entry.names("policy_tags")
            column.quote = entry.get("quote")
            others = {str(key): value for key, value in entry.values.items() if key not in _COLUMN_KEYS}
            column.other_properties = {k: plain(v) for k, v in others.items() if not holds_environment(v)}
            for key in ("entity", "dimension"):
                if isinstance(element := column.other_properties.get(key), dict):  # dbt's manifest names each
                    element.setdefault("name", plain(column.name))
        return column


def column_tags(entry: YamlEntry) -> list[str]:
    return list(dict.fromkeys(entry.names("tags") + entry.child("config").names("tags")))


def constraints(entry: YamlEntry, of_model: bool = False) -> list[JsonObject]:
    found = entry.entries("constraints")
    for constraint in found:
        if (kind := constraint.required("type")) not in _CONSTRAINT_TYPES:
            hint = did_you_mean(kind, _CONSTRAINT_TYPES)
            raise constraint.error(f"There is no constraint of the type '{kind}'.", "type", hint)
        if kind == "foreign_key" and constraint.get("to") and not _REF_OR_SOURCE.match(constraint.text("to")):
            hint = "To name a table outside the project, use `expression: schema.table (column)`."
            raise constraint.error("A foreign key's `to` must be a call of `ref` or `source`.", "to", hint)
    shape = {**_CONSTRAINT, "columns": []} if of_model else _CONSTRAINT
    return [{key: _constraint_part(each, key, default) for key, default in shape.items()} for each in found]


def _constraint_part(constraint: YamlEntry, key: str, default: object) -> object:
    if default is None:
        return constraint.text(key) or None
    return constraint.names(key) if isinstance(default, list) else constraint.get(key, default)


def read_docs(project: Project, collector: ErrorCollector) -> dict[str, Doc]:
    docs: dict[str, Doc] = {}
    for package in project.packages:
        for file in package.files(package.folders("docs"), ".md"):
            shown = package.prefix + file.path
            with collector.at(shown):
                for block in find_blocks(package.read(file), ["docs"], shown):
                    with collector.at(shown, block.line):
                        doc = Doc(
                            unique_id=f"doc.{package.name}.{block.name}",
                            name=block.name,
                            package_name=package.name,
                            original_file_path=file.path,
                            block_contents=_doc_text(project, block, shown, collector),
                            line=block.line,
                        )
                        if (first := docs.setdefault(doc.unique_id, doc)) is not doc:
                            place = f"{first.original_file_path}, line {first.line}"
                            raise SitegenError(f"The doc block '{doc.name}' is also defined in {place}.")
    return docs


def _doc_text(project: Project, block: Block, path: str, collector: ErrorCollector) -> str:
    """A block that does not render stays as it is written."""
    try:
        return str(project.templates.render(block.body, {})).strip()
    except SitegenError as error:
        error.line = block.body_line + (error.line or 1) - 1
        error.hint = "To show Jinja in a doc block, put it between {% raw %} and {% endraw %}."
        collector.tolerate(fault_of(error.at(path)))
        return block.body.strip()


def renderer_for(project: Project, package: Package, docs: Mapping[str, Doc]) -> SettingsRenderer:
    def doc(*names: str) -> str:
        owners = names[:-1] or [package.name, *(each.name for each in project.packages)]
        for doc_id in (f"doc.{owner}.{names[-1]}" for owner in owners):
            project.templates.observed.note_doc(doc_id, docs)
            if doc_id in docs:
                return docs[doc_id].block_contents
        hint = did_you_mean(str(names[-1]), (each.name for each in docs.values()))
        raise SitegenError(f"There is no doc block called '{names[-1]}'.", hint=hint)

    return SettingsRenderer(
        project.vars_for(package),
        names={"doc": doc, "project_name": project.own.name},
        templates=project.templates,
        target=project.target,
        cli_vars=project.cli_vars,
        command=project.command,
    )


@dataclass(eq=False)
class PropertiesFile:
    """A YAML file, or one part of a large one."""

    package: Package
    file: SourceFile
    text: str
    lines_before: int = 0
    names: Sequence[str] = ()  # of the nodes that it mentions, unrendered

    @property
    def shown(self) -> str:
        return self.package.prefix + self.file.path

    @cached_property
    def content(self) -> YamlEntry:
        return YamlEntry(parse_mapping(self.text, self.shown, self.lines_before), self.shown)

    def items(
        self, renderer: SettingsRenderer, collector: ErrorCollector, later_gaps: list[Gap]
    ) -> Iterator[tuple[str, PropertiesEntry]]:
        """Yield (section name, entry) for each entry in the file, with its Jinja rendered."""
        needs_rendering = has_jinja(self.text) or _BLOCK_OF_TEXT.search(self.text)

        def read(section: str, written: YamlEntry) -> PropertiesEntry:
            later = _SEMANTIC_TEMPLATES if section in ("metrics", "saved_queries") else _RENDERED_LATER
            entry, gaps = _rendered(written, renderer, later) if needs_rendering else (written, ())
            entry.required("name")
            return PropertiesEntry(entry, self.file, self.package, renderer, later_gaps, gaps, written)

        for section in filter(self.content.__contains__, SECTIONS):
            for entry in self.content.entries(section):
                if section == "data_tests" and "name" not in entry:
                    continue  # a list of tests, kept here for its anchor
                with collector.at(self.shown, entry.line):
                    holds_metrics = section == "models" and "metrics" in entry  # which render by other rules
                    found = read(section, entry.updated({"metrics": None}) if holds_metrics else entry)
                    yield section, found
                    if section == "models" and has_semantic_model(found.entry):
                        yield "semantic_models", replace(found, entry=semantic_model_of(found.entry), gaps=())
                        for metric in (read("metrics", each) for each in entry.entries("metrics")):
                            yield "metrics", replace(metric, entry=metric_of(found.entry, metric.entry))


def _rendered(
    entry: YamlEntry, renderer: SettingsRenderer, later: frozenset[str]
) -> tuple[YamlEntry, tuple[Gap, ...]]:
    try:
        return YamlEntry(renderer.render(entry.values, skip=later.__contains__), entry.path), ()
    except SitegenError:
        values = partly_rendered(entry.values, renderer, later.__contains__, entry.path, entry.line)
    gaps = tuple(gaps_in(values))
    for gap in gaps:
        keys = gap.unknown[0]
        own_keys = keys[2:] if keys[0] in ("tables", "versions") and keys[2:] else keys
        if own_keys[0] in _IDENTIFYING:
            raise gap.error
    return YamlEntry(without_gaps(values), entry.path), gaps
