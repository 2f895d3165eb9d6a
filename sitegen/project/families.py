"""Dividing a project into families: the smallest groups of files that can be parsed on their own.

A family is the unit of caching and of parallel parsing. Before linking, files affect each other only
through names: a YAML file describes a model, gives it a unit test, or overrides a source. So files that
mention the same name belong to one family. Each entry of a large YAML file counts as a file.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import msgspec

from sitegen.cache import Cache, digest
from sitegen.errors import SitegenError
from sitegen.manifest.nodes import Node
from sitegen.project.nodes import code_nodes
from sitegen.project.nodes.properties import PropertiesFile
from sitegen.project.nodes.versions import file_stem
from sitegen.project.settings.package import Package, SourceFile
from sitegen.project.settings.project import Project
from sitegen.project.yaml_entry import ErrorCollector, YamlEntry
from sitegen.project.yaml_parts import yaml_parts
from sitegen.templating.jinja.templates import has_jinja
from sitegen.yamlfile import YamlMapping

_NAMING_SECTIONS = (*code_nodes.SECTIONS.values(), "sources", "unit_tests")
_CONTENT = msgspec.json.Decoder(tuple[list[Node], list[tuple[str, SourceFile, str, int]]])


class Content(NamedTuple):
    """A family, to compute its cache key or to send it to a worker process."""

    encoded: bytes  # lines count from the origin, so that an edit further up the file leaves it the same
    origin: int


@dataclass
class Family:
    nodes: list[Node] = field(default_factory=list)  # read, but not yet rendered or described
    properties: list[PropertiesFile] = field(default_factory=list)

    @property
    def origin(self) -> int:
        """The lines before its first part, if all its YAML is in one file. Else 0."""
        files = {each.file for each in self.properties}
        return self.properties[0].lines_before if len(files) == 1 else 0

    @property
    def content(self) -> Content:
        origin = self.origin
        files = [
            (each.package.name, each.file, each.text, each.lines_before - origin) for each in self.properties
        ]
        return Content(msgspec.json.encode([self.nodes, files]), origin)

    @classmethod
    def of_content(cls, content: Content, project: Project) -> Self:
        nodes, files = _CONTENT.decode(content.encoded)
        packages = project.packages_by_name
        return cls(
            nodes,
            [
                PropertiesFile(packages[name], file, text, content.origin + at)
                for name, file, text, at in files
            ],
        )

    def with_properties(self, properties: list[PropertiesFile], project: Project) -> Self:
        """They may have been read for an earlier command."""
        packages = project.packages_by_name
        return replace(self, properties=[replace(p, package=packages[p.package.name]) for p in properties])


def read_families(project: Project, cache: Cache, collector: ErrorCollector) -> list[Family]:
    named: list[tuple[Node | PropertiesFile, Sequence[str]]] = []
    for package in project.packages:
        for file in package.files(package.all_folders, ".yml", ".yaml"):
            with collector.at(package.prefix + file.path):
                named += [(part, part.names) for part in read_parts(package, file, cache)]
    for package in project.packages:
        nodes = [*code_nodes.bare_nodes(package, collector), *code_nodes.operations(package)]
        named += [(node, [node.name]) for node in nodes]
    is_divisible = not any(has_jinja(name) for _, names in named for name in names)
    leaders = _leaders([names if is_divisible else [""] for _, names in named])
    families = {leader: Family() for leader in dict.fromkeys(leaders)}
    for (member, _), leader in zip(named, leaders, strict=True):
        if isinstance(member, Node):
            families[leader].nodes.append(member)
        else:
            families[leader].properties.append(member)
    return list(families.values())


def read_parts(package: Package, file: SourceFile, cache: Cache) -> list[PropertiesFile]:
    """A YAML file in parts, or else whole."""
    text = package.read(file).rstrip()
    # The whole file shows whether an error is its own, or comes from a cut in the wrong place.
    with suppress(SitegenError):
        if parts := yaml_parts(text):
            return [_with_names(PropertiesFile(package, file, *part), cache) for part in parts]
    return [_with_names(PropertiesFile(package, file, text), cache)]


def _leaders(names: list[Sequence[str]]) -> list[int]:
    """Union-find: give each list a group number, so that lists with a name in common share a group."""
    leaders = list(range(len(names)))

    def leader_of(number: int) -> int:
        while leaders[number] != number:
            leaders[number] = leaders[leaders[number]]
            number = leaders[number]
        return number

    first: dict[str, int] = {}
    for number, own in enumerate(names):
        for name in own:
            leaders[leader_of(number)] = leader_of(first.setdefault(name, number))
    return list(map(leader_of, range(len(names))))


def _with_names(properties: PropertiesFile, cache: Cache) -> PropertiesFile:
    key = digest(properties.text.encode())
    if known := cache.get(key):
        properties.names = msgspec.json.decode(known, type=list[str])
    else:
        properties.names = [name.removesuffix("\n") for name in _names(properties.content)]
        cache.put(key, msgspec.json.encode(properties.names))
    return properties


def _names(content: YamlEntry) -> Iterator[str]:
    """Yield the unrendered names of the nodes that the file mentions. Parsing reports bad shapes later."""
    for section in _NAMING_SECTIONS:
        for item in _mappings(content.get(section)):
            keys = ("model",) if section == "unit_tests" else ("name", "defined_in")
            yield from (str(item[key]) for key in keys if key in item)
            if isinstance(versions := item.get("versions"), str):
                yield versions
            yield from (str(each.get("defined_in")) for each in _mappings(item.get("overloads")))
            for version in _mappings(versions):
                yield file_stem(item, version)


def _mappings(value: object) -> list[YamlMapping]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
