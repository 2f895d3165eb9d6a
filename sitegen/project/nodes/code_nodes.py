"""Nodes that have a file or a block of their own: models, seeds, snapshots, singular tests and the like."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.nodes import Node, ResourceType
from sitegen.project.checks import rules
from sitegen.project.gaps import Gap
from sitegen.project.nodes import functions
from sitegen.project.nodes.builder import NodeBuilder
from sitegen.project.nodes.configs import Config
from sitegen.project.nodes.properties import PropertiesEntry, constraints
from sitegen.project.settings.locate import PROJECT_FILE
from sitegen.project.settings.package import Package, SourceFile
from sitegen.project.yaml_entry import ErrorCollector
from sitegen.templating.jinja.blocks import Block, find_blocks, markup

SECTIONS: Mapping[ResourceType, str] = {
    "model": "models",
    "seed": "seeds",
    "snapshot": "snapshots",
    "analysis": "analyses",
    "test": "data_tests",
    "function": "functions",
}
_SUFFIXES = {"model": (".sql", ".py"), "function": (".sql", ".py", ".js"), "seed": (".csv",)}
_LANGUAGES = {".py": "python", ".js": "javascript"}
_SNAPSHOT = re.compile(
    r"\{%-?\s*snapshot\s+(?P<name>\w+)\s*-?%\}(?P<body>.*?)\{%-?\s*endsnapshot\s*-?%\}", re.DOTALL
)
_CONFIG_AT_TOP_LEVEL = ("meta", "docs", "group", "access")


def bare_nodes(package: Package, collector: ErrorCollector) -> Iterator[Node]:
    """Yield a node for each file or block, before it is rendered or given its YAML properties."""
    for kind in SECTIONS:
        for file in package.files(package.folders(kind), *_SUFFIXES.get(kind, (".sql",))):
            if kind != "test" or file.folders[:1] not in (["generic"], ["fixtures"]):
                with collector.at(package.prefix + file.path):
                    yield from _nodes_in(file, kind, package)


def _node(kind: ResourceType, name: str, package: Package, file: SourceFile, code: str) -> Node:
    is_prefixed = kind == "analysis" and not package.root_flags.get("require_corrected_analysis_fqns")
    folders = ["analysis"] * is_prefixed + file.folders
    return Node(
        unique_id=f"{kind}.{package.name}.{name}",
        resource_type=kind,
        name=name,
        package_name=package.name,
        path="analysis/" * is_prefixed + file.inner_path,
        original_file_path=file.path,
        fqn=[package.name, *folders, name],
        raw_code=code.strip(),
        line=code.count("\n", 0, len(code) - len(code.lstrip())) + 1,
        checksum=hashlib.sha256(" ".join(code.split()).encode()).hexdigest(),
        language=_LANGUAGES.get(file.path[-3:], "sql"),
    )


def _nodes_in(file: SourceFile, kind: ResourceType, package: Package) -> Iterator[Node]:
    if kind == "seed":
        node = _node(kind, file.stem, package, file, "")
        node.checksum = hashlib.sha256(Path(file.location).read_bytes().strip()).hexdigest()
        node.details.root_path = str(package.root)
        yield node
    elif kind == "snapshot":
        text = package.read(file)
        for block in _snapshot_blocks(text, package.prefix + file.path):
            node = _node(kind, block.name, package, file, text)
            node.fqn.insert(-1, file.stem)
            node.raw_code, node.line = block.body, block.body_line
            yield node
    else:
        yield _node(kind, file.stem, package, file, package.read(file))


def _snapshot_blocks(text: str, path: str) -> list[Block]:
    """A tag left open in a file's only snapshot is that snapshot's error, which its render meets."""
    try:
        return find_blocks(text, ["snapshot"], path)
    except SitegenError:
        only = _SNAPSHOT.search(text)
        if not only or len(_SNAPSHOT.findall(text)) > 1 or _closes_its_tags(only["body"]):
            raise
    line, body_line = (text.count("\n", 0, only.start(group)) + 1 for group in (0, "body"))
    return [Block("snapshot", only["name"], only[0], only["body"], line, body_line)]


def _closes_its_tags(code: str) -> bool:
    try:
        list(markup(code))
    except SitegenError:
        return False
    return True


def yaml_snapshot(described: PropertiesEntry) -> Node:
    entry = described.entry
    code = f"select * from {{{{ {entry.text('relation')} }}}}"
    node = _node("snapshot", entry.text("name"), described.package, described.file, code)
    node.path += f"/{node.name}.sql"
    node.line = entry.line
    return node


def operations(package: Package) -> Iterator[Node]:
    for moment in ("on-run-start", "on-run-end"):
        for index, sql in enumerate(package.settings.names(moment)):
            name = f"{package.name}-{moment}-{index}"
            node = _node("operation", name, package, SourceFile("", PROJECT_FILE, f"hooks/{name}.sql"), sql)
            node.tags, node.details.index = [moment], index
            node.line = package.settings.error("", moment).line or 0
            yield node


def finish(builder: NodeBuilder, node: Node, described: PropertiesEntry | None) -> Node:
    layers = _describe(node, described) if described else []
    if node.resource_type == "function":
        node.details.setdefault("returns", {"data_type": ""})  # dbt's manifest needs it
    builder.build(node, layers)
    if described and builder.invocation.flags.state_modified_compare_more_unrendered_values:
        rendered = described.entry.mapping("config")
        for key, written in described.templated_config().items():
            if node.unrendered_config.get(key) == rendered.get(key):  # else overridden
                node.unrendered_config[key] = written
    if node.resource_type == "model":
        node.access = node.config.access
    # Where something is unknown, a config that seems to be missing may not be.
    is_whole = not (builder.gaps or (described and described.gaps) or any(builder.folder_gaps(node)))
    if is_whole and node.config.enabled and (error := rules.config_error(node, builder.invocation)):
        builder.gaps.append(Gap(error, kind="config"))
    return node


def _describe(node: Node, described: PropertiesEntry) -> list[Config]:
    """Copy the YAML's properties to the node, and return the entry's layers of config."""
    entry = described.entry
    node.patch_path, node.patch_line = f"{described.package.name}://{described.file.path}", entry.line
    node.description = described.description()
    node.columns = described.columns()
    if node.resource_type == "model":
        node.constraints = constraints(entry, of_model=True)
        if spine := entry.child("time_spine").text("standard_granularity_column"):
            grains = [
                {"name": each.required("name"), "column_name": each.text("column_name") or None}
                for each in entry.child("time_spine").entries("custom_granularities")
            ]
            node.details.time_spine = {"standard_granularity_column": spine, "custom_granularities": grains}
        node.deprecation_date = _timestamp(entry.get("deprecation_date"))
    elif node.resource_type == "function":
        functions.describe_function(node, described)
    if "v" in entry:
        node.name, node.version, node.latest_version = (
            entry.text("name"),
            entry.get("v"),
            entry.get("latest_version"),
        )
        node.unique_id = f"model.{node.package_name}.{node.name}.v{node.version}"
        node.fqn[-1:] = [node.name, f"v{node.version}"]
    top_level = {key: entry.values[key] for key in _CONFIG_AT_TOP_LEVEL if entry.get(key)}
    return list(filter(None, [top_level, entry.mapping("config"), entry.mapping("version_config")]))


def _timestamp(value: object) -> str | None:
    if value is None:
        return None
    try:
        return datetime.fromisoformat(str(value)).astimezone().isoformat()
    except ValueError:
        raise SitegenError(f"The `deprecation_date` '{value}' is not a date such as 2025-01-31.") from None


class Descriptions:
    """Matches nodes with their YAML. An entry may describe a node of another package."""

    def __init__(
        self, by_kind: Mapping[ResourceType, list[PropertiesEntry]], collector: ErrorCollector
    ) -> None:
        self._by_file: dict[tuple[str, str], dict[str, PropertiesEntry]] = {}
        self.unused: dict[int, PropertiesEntry] = {}
        for kind, items in by_kind.items():
            for described in items:
                with collector.at(described.entry.path):
                    self._add(kind, described)

    def _add(self, kind: str, described: PropertiesEntry) -> None:
        entry = described.entry
        stems = [entry.text("defined_in", entry.text("name"))]
        if "v" in entry and str(entry.get("v")) == str(entry.get("latest_version")):
            stems.append(entry.text("name"))
        for stem in stems:
            first = self._by_file.setdefault((kind, stem), {}).setdefault(described.package.name, described)
            if first is not described and stem == stems[0]:
                place = f"{first.entry.path}, line {first.entry.line}"
                raise entry.error(f"'{stem}' is also described in {place}.", hint="Merge the two entries.")
        self.unused[id(described)] = described

    def of(self, node: Node, taken: set[tuple[ResourceType, str, str]]) -> PropertiesEntry | None:
        """Find the node's entry. Another package's entry applies only if that package has no such node.

        `taken` holds (type, package, name) of every enabled node.
        """
        candidates = self._by_file.get((node.resource_type, node.name), {})
        foreign = (d for name, d in candidates.items() if (node.resource_type, name, node.name) not in taken)
        found = candidates.get(node.package_name) or next(foreign, None)
        self.unused.pop(id(found), None)
        return found


def describes_nothing(described: PropertiesEntry, names: list[str]) -> SitegenError:
    name = described.entry.text("defined_in", described.entry.text("name"))
    hint = (
        "Is it under the right heading (models, seeds, snapshots)?"
        if name in names
        else did_you_mean(name, names)
    )
    return described.entry.error(f"'{name}' is described here, but no such file was found.", hint=hint)
