"""`config`, which sets a node's config while parsing and reads it while running."""

from collections.abc import Mapping
from typing import Any

from sitegen.errors import SitegenError
from sitegen.templating.context import Context
from sitegen.templating.jinja.basics import MISSING
from sitegen.templating.runtime import copied


class ConfigAccessor:
    def __init__(self, context: Context) -> None:
        self._context = context

    def __call__(self, *args: Any, **kwargs: Any) -> str:
        if args and (kwargs or len(args) > 1 or not isinstance(args[0], dict)):
            raise SitegenError("`config` takes keyword arguments, such as config(materialized='table').")
        if self._context.is_parsing:
            self._context.record.configs.append(args[0] if args else kwargs)
        return ""

    def set(self, name: str, value: object) -> str:
        return self({name: value})

    def get(self, name: str, default: object = None, validator: object = None) -> Any:
        key = name.replace("_", "-") if name in ("pre_hook", "post_hook") else name
        return self._read(self._context.node.config, "config", key, default)

    def require(self, name: str, validator: object = None) -> object:
        return self.get(name, MISSING)

    def meta_get(self, name: str, default: object = None, validator: object = None) -> Any:
        return self._read(self._context.node.meta, "meta", name, default)

    def meta_require(self, name: str, validator: object = None) -> object:
        return self.meta_get(name, MISSING)

    def persist_relation_docs(self) -> bool:
        return bool((self.get("persist_docs") or {}).get("relation"))

    def persist_column_docs(self) -> bool:
        return bool((self.get("persist_docs") or {}).get("columns"))

    @property
    def model(self) -> object:
        return self._context.resolve("model")

    def _read(self, settings: Mapping[str, object], section: str, name: str, default: object) -> Any:
        context = self._context
        if context.is_parsing:
            return ""
        if section == "meta" or name in ("meta", "tags"):
            context.note_read("properties", context.node.unique_id)
        path = f"{section}.{name}."
        if any(f"{key}.".startswith(path) for key in context.node.environment_keys):
            context.note_private()
        if name not in settings and default is MISSING:
            raise SitegenError(f"The {section} '{name}' is required, but not set.")
        return copied(settings[name]) if name in settings else default
