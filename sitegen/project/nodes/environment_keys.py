"""Recording which of a node's fields came from `env_var`, so that the site can leave them out."""

import re

from msgspec import Struct

from sitegen.manifest.details import NUMBERED_LISTS
from sitegen.manifest.nodes import Node
from sitegen.manifest.typed_mapping import TypedMapping
from sitegen.templating.settings import FromEnvironment
from sitegen.yamlfile import YamlMapping

_NAMES = re.compile(r"((unrendered_)?config\.)?(database|schema|alias|relation_name)")  # these are published


def record_environment_keys(node: Node) -> None:
    """List the marked values in `environment_keys`, and make them ordinary values."""
    keys: list[str] = []
    _unmarked(node, "", keys)
    node.environment_keys = [key for key in dict.fromkeys(keys) if not _NAMES.fullmatch(key)]


def _unmarked(value: object, path: str, keys: list[str]) -> object:
    if isinstance(value, FromEnvironment):
        keys.append(path)
        return value.plain_value
    if isinstance(value, list):
        return [
            _unmarked(v, f"{path}.{n}" if path in NUMBERED_LISTS else path, keys) for n, v in enumerate(value)
        ]
    if isinstance(value, dict):
        unmarked: YamlMapping = {
            _unmarked(key, f"{path}.{key}", keys): _unmarked(item, f"{path}.{key}", keys)
            for key, item in value.items()
        }
        return type(value)(unmarked) if isinstance(value, TypedMapping) else unmarked
    if isinstance(value, Struct) and not value.__struct_config__.frozen:
        for name in value.__struct_fields__:
            setattr(value, name, _unmarked(getattr(value, name), f"{path}.{name}".lstrip("."), keys))
    return value
