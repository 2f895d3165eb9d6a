"""Each model's `primary_key`, which dbt infers and puts in the manifest for other tools."""

from collections import defaultdict

from sitegen.manifest.config import as_list
from sitegen.manifest.nodes import Manifest, Node


def infer_primary_keys(manifest: Manifest) -> None:
    tested: dict[tuple[str | None, str], set[str]] = defaultdict(set)
    disabled: dict[tuple[str, str], set[str]] = defaultdict(set)  # these count only if no other does
    for test in manifest.disabled:
        if test.test_metadata and test.test_metadata.name == "unique" and test.column_name:
            disabled[test.package_name, test.details.file_key_name].add(test.column_name)
    for test in manifest.of_type("test"):
        if generic := test.test_metadata:
            columns = generic.kwargs.get("column_name") or generic.kwargs.get("combination_of_columns")
            tested[test.attached_node, generic.name.removesuffix("_combination_of_columns")].update(
                as_list(columns)
            )
    for model in manifest.of_type("model"):
        unique, filled = tested[model.unique_id, "unique"], tested[model.unique_id, "not_null"]
        unique = unique or disabled[model.package_name, f"models.{model.name}"]
        if key := _declared_key(model) or sorted(unique & filled or unique):
            model.details.primary_key = key


def _declared_key(model: Node) -> list[str]:
    for constraint in model.constraints:
        if constraint["type"] == "primary_key":
            return list(constraint["columns"])
    columns = model.columns.values()
    return [
        column.name for column in columns if any(each["type"] == "primary_key" for each in column.constraints)
    ]
