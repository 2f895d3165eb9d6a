"""What each selector method, such as `tag:` or `state:`, matches."""

import posixpath
from collections.abc import Callable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.nodes import RESOURCE_TYPES, Manifest, Node, version_order
from sitegen.manifest.state import State

Test = Callable[[Node], bool]

_BY_NAME = ("source", "exposure", "metric", "semantic_model", "saved_query", "unit_test")
_TEST_TYPES: dict[str, Test] = {
    "generic": lambda node: node.test_metadata is not None,
    "singular": lambda node: node.resource_type == "test" and node.test_metadata is None,
    "data": lambda node: node.resource_type == "test",
    "unit": lambda node: node.resource_type == "unit_test",
}
_VERSIONS = {"latest": 0, "prerelease": 1, "old": -1, "none": None}


class Matcher:
    def __init__(self, manifest: Manifest, state: State | None) -> None:
        self.manifest, self._state = manifest, state

    def matching(self, method: str, value: str) -> set[str]:
        test = self._test(method, value)
        return {node_id for node_id, node in self.manifest.nodes.items() if test(node)}

    def _test(self, method: str, value: str) -> Test:
        if method in _BY_NAME:
            return _named(method, value)
        if method.startswith("config."):
            return lambda node: _has_config(node.config, method.split(".")[1:], value)
        methods: dict[str, Callable[[], Test]] = {
            "all": lambda: lambda node: True,
            "fqn": lambda: lambda node: _has_fqn(node, value),
            "tag": lambda: lambda node: any(fnmatchcase(tag, value) for tag in node.tags),
            "path": lambda: self._in_path(value),
            "file": lambda: lambda node: _in_file(node, value),
            "package": lambda: self._in_package(value),
            "group": lambda: lambda node: node.group is not None and fnmatchcase(node.group, value),
            "access": lambda: lambda node: node.resource_type == "model" and node.access == value,
            "resource_type": lambda: _of_type(_one_of(method, value, RESOURCE_TYPES)),
            "test_type": lambda: _TEST_TYPES[_one_of(method, value, tuple(_TEST_TYPES))],
            "test_name": lambda: lambda node: _has_test_name(node, value),
            "version": lambda: _of_version(_VERSIONS[_one_of(method, value, tuple(_VERSIONS))]),
            "state": lambda: self.state(method).comparison(self.manifest, value),
            "result": lambda: self.state(method).had_result(value),
            "source_status": lambda: self.state(method).is_fresher(_one_of(method, value, ("fresher",))),
        }
        return methods[_one_of("a selector's method", method, (*methods, *_BY_NAME))]()

    def state(self, method: str) -> State:
        if self._state is None:
            hint = "Pass --state with the target folder of an earlier run."
            raise SitegenError(f"The selector `{method}:` needs something to compare with.", hint=hint)
        return self._state

    def _in_package(self, value: str) -> Test:
        pattern = self.manifest.project_name if value == "this" else value
        return lambda node: fnmatchcase(node.package_name, pattern)

    def _in_path(self, value: str) -> Test:
        pattern = posixpath.normpath(value.replace("\\", "/"))

        def test(node: Node) -> bool:
            path = PurePosixPath(node.original_file_path)
            places = [path, *path.parents, PurePosixPath(node.properties_path)]
            depth = len(PurePosixPath(pattern).parts)
            return any(
                fnmatchcase(str(p), pattern) and ("**" in pattern or len(p.parts) == depth) for p in places
            )

        return test


def _one_of(what: str, value: str, choices: tuple[str, ...]) -> str:
    if value not in choices:
        hint = did_you_mean(value, choices) or f"Choose from: {', '.join(choices)}."
        raise SitegenError(f"'{value}' is not valid for {what}.", hint=hint)
    return value


def _of_type(resource_type: str) -> Test:
    return lambda node: node.resource_type == resource_type


def _named(resource_type: str, value: str) -> Test:
    """Match `[package.]name`, or for sources `[package.]source[.table]`."""
    parts = value.split(".")
    if resource_type == "source" and len(parts) == 1:
        parts.append("*")

    def test(node: Node) -> bool:
        names = [node.package_name, *[node.source_name] * (resource_type == "source"), node.name]
        is_match = len(parts) <= len(names) and all(map(fnmatchcase, reversed(names), reversed(parts)))
        return node.resource_type == resource_type and is_match

    return test


def _has_fqn(node: Node, value: str) -> bool:
    if node.resource_type == "source":
        return False
    name = node.fqn[-1] if node.version is None or node.resource_type != "model" else node.name
    if fnmatchcase(name, value) and ("." not in value or name == value):
        return True
    if name != node.fqn[-1] and "_".join(value.split(".")[-2:]) == "_".join(node.fqn[-2:]):
        return True
    return _starts_with(node.fqn, value) or _starts_with(node.fqn[1:], value)


def _starts_with(fqn: list[str], value: str) -> bool:
    dotted = ".".join(fqn)
    if any(mark in value for mark in "*?[]"):
        return dotted.count(".") >= value.count(".") and fnmatchcase(dotted, value)
    return f"{dotted}.".startswith(f"{value}.")


def _in_file(node: Node, value: str) -> bool:
    path = PurePosixPath(node.original_file_path)
    return fnmatchcase(path.name, value) or fnmatchcase(path.stem, value)


def _has_test_name(node: Node, value: str) -> bool:
    if node.test_metadata:
        return fnmatchcase(node.test_metadata.name, value)
    return node.resource_type == "unit_test" and fnmatchcase(node.name, value)


def _has_config(config: object, keys: list[str], value: str) -> bool:
    for key in keys:
        if not isinstance(config, dict) or config.get(key) is None:
            return False
        config = config[key]
    ignores_case = keys == ["severity"] or isinstance(config, bool)
    found = [str(item) for item in (config if isinstance(config, list) else [config])]
    return value.lower() in map(str.lower, found) if ignores_case else value in found


def _of_version(wanted: int | None) -> Test:
    def test(node: Node) -> bool:
        own, latest = version_order(node.version), version_order(node.latest_version)
        standing = None if node.version is None else (own > latest) - (own < latest)
        return node.resource_type == "model" and standing == wanted

    return test
