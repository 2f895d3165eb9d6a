"""Expanding a versioned model's YAML entry into one entry for each version."""

from dataclasses import replace

from sitegen.manifest.nodes import version_order
from sitegen.project.nodes.properties import PropertiesEntry
from sitegen.project.yaml_entry import YamlEntry
from sitegen.yamlfile import YamlMapping

_PER_VERSION = ("description", "constraints", "deprecation_date", "docs", "access")


def each_version(model: PropertiesEntry) -> list[PropertiesEntry]:
    """Return an entry for each version, with `v`, `latest_version` and `defined_in`, or else the model's."""
    entry = model.entry
    versions = entry.entries("versions")
    if not versions:
        return [model]
    labels = {version.required("v"): version.get("v") for version in versions}
    latest = entry.get("latest_version", labels[max(labels, key=version_order)])
    if str(latest) not in labels:
        raise entry.error(
            f"`latest_version` is {latest}, which is not one of the versions.", "latest_version"
        )
    return [replace(model, entry=_version(entry, version, latest)) for version in versions]


def file_stem(model: YamlMapping, version: YamlMapping) -> str:
    return str(version.get("defined_in") or f"{model.get('name')}_v{version.get('v')}")


def _version(model: YamlEntry, version: YamlEntry, latest: object) -> YamlEntry:
    changes = {key: version.values[key] for key in _PER_VERSION if version.get(key)}
    if own_tests := version.get("data_tests", version.get("tests")):
        changes |= {"data_tests": own_tests, "tests": None}
    return model.updated(
        changes
        | {
            "v": version.get("v"),
            "latest_version": latest,
            "defined_in": version.text("defined_in", file_stem(model.values, version.values)),
            "version_config": version.mapping("config"),
            "columns": _columns(model, version),
        }
    )


def _columns(model: YamlEntry, version: YamlEntry) -> list[YamlMapping]:
    listed = version.entries("columns")
    own = {column.required("name"): column.values for column in listed if "include" not in column}
    rule = next(
        (column for column in listed if "include" in column), YamlEntry({"include": "all"}, model.path)
    )
    wanted, unwanted = set(rule.names("include")), set(rule.names("exclude"))
    inherited = {
        name: column.values
        for column in model.entries("columns")
        if (name := column.required("name")) not in unwanted and wanted & {"all", "*", name}
    }
    for name in own.keys() & inherited.keys():  # a column that is described again keeps its tests
        kept, added = (_tests(YamlEntry(column[name], model.path)) for column in (inherited, own))
        tests = kept + [test for test in added if test not in kept]
        own[name] = YamlEntry(own[name], model.path).updated({"data_tests": tests, "tests": None}).values
    return list((inherited | own).values())


def _tests(column: YamlEntry) -> list[object]:
    return column.items("data_tests") or column.items("tests")
