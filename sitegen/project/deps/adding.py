"""`--add-package`: adding an entry to a package file while keeping its comments and layout."""

import json

import yaml

from sitegen.errors import SitegenError
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.project.deps.specs import KINDS


def new_entry(argument: str, source: str) -> JsonObject:
    """Make an entry from `name@version`. Several version bounds are separated by commas."""
    if source == "local":
        return {"local": argument}
    address, _, version = argument.rpartition("@")
    if not address or not version or ":" in version or ("://" in address and address.count("/") < 3):
        example = (
            "dbt-labs/dbt_utils@1.3.0" if source == "hub" else "https://example.com/org/package.git@v1.0"
        )
        raise SitegenError(f"--add-package needs a version, as in {example}.")
    if source == "git":
        return {"git": address, "revision": version}
    return {"package": address, "version": version.split(",") if "," in version else version}


def with_entry(text: str, entry: JsonObject) -> str:
    """Add the entry to the text of a valid package file, replacing any entry for the same package."""
    text = text if text.endswith("\n") or not text else text + "\n"
    root = yaml.compose(text, yaml.SafeLoader)
    pairs, is_flow = (root.value, root.flow_style) if isinstance(root, yaml.MappingNode) else ([], False)
    listed = next((value for key, value in pairs if key.value == "packages"), None)
    if listed is None and not is_flow:
        return f"{text}packages:\n{_lines(entry, 2)}"
    if not isinstance(listed, yaml.SequenceNode) or listed.flow_style:
        content = yaml.safe_load(text)
        kept = [old for old in content.get("packages") or [] if _package_of(old) != _package_of(entry)]
        return yaml.safe_dump(content | {"packages": [*kept, entry]}, sort_keys=False, allow_unicode=True)
    lines = text.split("\n")
    same = [item for item in listed.value if _package_of(_plain(item)) == _package_of(entry)]
    end = _last_line((same or listed.value)[-1]) + 1
    start = same[-1].start_mark.line if same else end
    lines[start:end] = [_lines(entry, listed.start_mark.column).removesuffix("\n")]
    return "\n".join(lines)


def _lines(entry: JsonObject, indent: int) -> str:
    pairs = [f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in entry.items()]
    return " " * indent + "- " + (" " * (indent + 2)).join(pairs)


def _plain(item: yaml.Node) -> JsonObject:
    return {key.value: value.value for key, value in item.value} if isinstance(item, yaml.MappingNode) else {}


def _last_line(node: yaml.Node) -> int:
    """Return the line of the node's last value. A block's `end_mark` includes the comments after it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _last_line(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.line) - (node.end_mark.column == 0)


def _package_of(entry: JsonObject | None) -> str:
    """Return the package's bare name, which is the same for `org/dbt_utils` and `.../dbt-utils.git`."""
    entry = entry or {}
    address = entry.get("subdirectory") or next((entry[kind] for kind in KINDS if kind in entry), "")
    return str(address).rstrip("/").rpartition("/")[2].removesuffix(".git").replace("-", "_")
