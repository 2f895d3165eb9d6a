"""Unit tests: a model's inputs and the rows expected of it."""

import csv
import hashlib
import io
from collections import Counter
from collections.abc import Iterator, Sequence

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.dbt_shapes import version_suffix
from sitegen.manifest.details import NodeDetails
from sitegen.manifest.nodes import Node
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.project.gaps import Gap
from sitegen.project.nodes.builder import NodeBuilder, declared_node
from sitegen.project.nodes.properties import PropertiesEntry
from sitegen.project.settings.package import Package
from sitegen.project.yaml_entry import YamlEntry


def unit_tests(described: PropertiesEntry, models: Sequence[Node], builder: NodeBuilder) -> Iterator[Node]:
    """Yield a test for each selected version of the model. `models` includes disabled versions."""
    entry, package = described.entry, described.package
    model_name = entry.required("model")
    if not models:
        raise entry.error(f"The unit test is for the model '{model_name}', which does not exist.", "model")
    if "expect" not in entry:
        raise entry.error("A unit test needs `expect`.")
    given = [{"input": each.required("input"), **_fixture(each, package)} for each in entry.entries("given")]
    overrides = {key: entry.child("overrides").mapping(key) for key in ("macros", "vars", "env_vars")}
    details = NodeDetails(model=model_name, given=given, expect=_fixture(entry.child("expect"), package))
    if any(each["fixture"] for each in (*details.given, details.expect)):
        builder.invocation.mark_uncacheable()  # fixture files are not part of the family's cache key
    details["overrides"] = overrides if "overrides" in entry else None
    for model in _versions_tested(entry, models):
        node = declared_node("unit_test", described, model_name, entry.text("name"))
        builder.configure(node, [entry.mapping("config")])
        node.config.enabled &= model.config.enabled
        node.version = model.version
        node.unique_id += version_suffix(node)
        node.details, node.schema, node.attached_node = details, model.schema, model.unique_id
        node.checksum = hashlib.sha256(repr(details).encode()).hexdigest()
        node.depends_on.nodes = [model.unique_id]
        if node.config.enabled and (error := _incremental_error(entry, model)):
            builder.gaps.append(Gap(error, kind="config"))
        yield node


def separate_compiled_files(tests: Sequence[Node]) -> None:
    """Where one YAML file repeats a test's name, give each an `alias`, which names its compiled file."""
    places = [(test.package_name, test.original_file_path, test.name, test.version) for test in tests]
    uses = Counter(places)
    for test, place in zip(tests, places, strict=True):
        test.alias = f"{test.details.model}.{test.name}" if uses[place] > 1 else ""


def _versions_tested(entry: YamlEntry, models: Sequence[Node]) -> Sequence[Node]:
    enabled = [model for model in models if model.config.enabled]
    included, excluded = (entry.child("versions").names(key) for key in ("include", "exclude"))
    if included and excluded:
        raise entry.error("A unit test's `versions` takes `include` or `exclude`, not both.", "versions")
    if not (enabled and (included or excluded)):
        return enabled or models[:1]
    if enabled[0].version is None:
        raise entry.error(f"The model '{enabled[0].name}' has no versions to choose from.", "versions")
    wanted = included or {str(model.version) for model in enabled} - {*excluded}
    if chosen := [model for model in enabled if str(model.version) in wanted]:
        return chosen
    raise entry.error(f"This leaves no version of '{enabled[0].name}' to test.", "versions")


def _incremental_error(entry: YamlEntry, model: Node) -> SitegenError | None:
    if "macro.dbt.is_incremental" not in model.depends_on.macros:
        return None
    is_incremental = entry.child("overrides").child("macros").get("is_incremental")
    if not isinstance(is_incremental, bool):
        hint = "Add `overrides: {macros: {is_incremental: false}}`, or true, without quotes."
        return entry.error(f"This unit test must say which branch of '{model.name}' it tests.", hint=hint)
    if is_incremental and not any(each.text("input").strip() == "this" for each in entry.entries("given")):
        hint = "Add `input: this` under `given`, with the rows that the table already has."
        return entry.error("A unit test of an incremental run needs the model's own table.", hint=hint)
    return None


def _fixture(entry: YamlEntry, package: Package) -> JsonObject:
    kind, name, rows = entry.text("format", "dict"), entry.text("fixture"), entry.get("rows")
    if kind not in ("dict", "csv", "sql"):
        raise entry.error("`format` must be dict, csv or sql.", "format")
    if name:
        folders = [f"{folder}/fixtures" for folder in package.folders("test")]
        files = list(package.files(folders, f".{kind}"))
        named = [file for file in files if file.stem == name]
        if not named:
            hint = did_you_mean(name, (file.stem for file in files))
            raise entry.error(f"There is no fixture {name}.{kind} in {folders[0]}.", "fixture", hint)
        if named[1:]:
            cause = f"The fixture '{name}' is both {named[0].path} and {named[1].path}."
            raise entry.error(cause, "fixture", "Rename one.")
        rows = package.read(named[0])
    if kind == "dict":
        rows = None if rows is None else [row.values for row in entry.entries("rows")]
    elif not isinstance(rows, str):
        raise entry.error(f"With `format: {kind}`, `rows` must be text.", "rows")
    elif kind == "csv":
        rows = [
            {key: value or None for key, value in row.items()} for row in csv.DictReader(io.StringIO(rows))
        ]
        if any(None in row for row in rows):
            raise entry.error("A row has more fields than the header.", "rows")
    return {"rows": rows, "format": kind, "fixture": name or None}
