"""Each model's `primary_key`, which dbt infers and puts in the manifest for other tools."""

from collections import defaultdict

from sitegen.manifest.nodes import Manifest, Node


def infer_primary_keys(manifest: Manifest) -> None:
    tested: dict[tuple[str | None, str], set[str]] = defaultdict(set)
    for test in manifest.of_type("test"):
        if generic := test.test_metadata:
            column = generic.kwargs.get("column_name")
            tested[test.attached_node, generic.name].update([column] if isinstance(column, str) else ())
    for model in manifest.of_type("model"):
        unique, filled = tested[model.unique_id, "unique"], tested[model.unique_id, "not_null"]
        if key := _declared_key(model) or sorted(unique & filled or unique):
            model.details["primary_key"] = key


def _declared_key(model: Node) -> list[str]:
    for constraint in model.constraints:
        if constraint["type"] == "primary_key":
            return list(constraint["columns"])
    columns = model.columns.values()
    return [
        column.name for column in columns if any(each["type"] == "primary_key" for each in column.constraints)
    ]
