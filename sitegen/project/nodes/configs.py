"""dbt's default configs, and the rules for merging each layer of config over the one below."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import Any

from sitegen.errors import SitegenError
from sitegen.manifest.config import Hook, NodeConfig, as_list
from sitegen.manifest.nodes import ResourceType
from sitegen.project.settings.package import Package
from sitegen.project.yaml_entry import YamlEntry
from sitegen.yamlfile import line_of

Config = dict[str, Any]

_COMMON = NodeConfig(enabled=True, meta={})
_GROUPED = _COMMON | {"group": None}
_TAGGED = _COMMON | {"tags": []}
_BUILT = _TAGGED | dict.fromkeys(("alias", "schema", "database", "group"))
_MODEL = _BUILT | {
    **dict.fromkeys(
        ("incremental_strategy", "batch_size", "begin", "full_refresh", "unique_key", "event_time")
    ),
    **{key: {} for key in ("persist_docs", "quoting", "column_types", "grants")},
    **{key: [] for key in ("pre-hook", "post-hook", "packages")},
    "materialized": "view",
    "lookback": 1,
    "on_schema_change": "ignore",
    "on_configuration_change": "apply",
    "docs": {"show": True, "node_color": None},
    "contract": {"enforced": False, "alias_types": True},
}
DEFAULTS: Mapping[ResourceType, NodeConfig] = {
    "model": _MODEL | {"access": "protected"},
    "analysis": _MODEL,
    "operation": _MODEL,
    "function": _MODEL | {"materialized": "function", "type": "scalar", "volatility": None},
    "seed": _MODEL | {"materialized": "seed", "delimiter": ",", "quote_columns": None},
    "snapshot": _MODEL
    | dict.fromkeys(("strategy", "target_schema", "target_database", "updated_at", "check_cols"))
    | {"materialized": "snapshot", "snapshot_meta_column_names": {}, "dbt_valid_to_current": None},
    "test": _BUILT
    | dict.fromkeys(("store_failures", "store_failures_as", "where", "limit"))
    | {"materialized": "test", "schema": "dbt_test__audit", "severity": "ERROR", "fail_calc": "count(*)"}
    | {"warn_if": "!= 0", "error_if": "!= 0"},
    "source": _TAGGED | {"event_time": None},
    "exposure": _TAGGED,
    "unit_test": _TAGGED | {"static_analysis": None},
    "metric": _GROUPED,
    "semantic_model": _GROUPED,
    "saved_query": _GROUPED,
}
_SECTIONS = {
    "test": ("data_tests", "tests"),
    "analysis": ("analyses",),
    "operation": ("models",),
    "semantic_model": ("semantic-models",),
    "saved_query": ("saved-queries",),
}
_SPELLINGS = {"pre_hook": "pre-hook", "post_hook": "post-hook"}
_HOOKS = frozenset(_SPELLINGS.values())
_APPENDED = _HOOKS | {"tags", "packages"}
_MERGED = frozenset({"meta", "quoting", "column_types", "docs", "contract", "latest_version_pointer"})
_MAPPINGS = _MERGED | {"grants", "persist_docs", "snapshot_meta_column_names"}
_CHOICES = {
    "access": ("private", "protected", "public"),
    "store_failures_as": ("table", "view", "ephemeral"),
    "on_error": ("skip_children", "continue"),
    "volatility": ("deterministic", "stable", "non-deterministic"),
    "severity": ("warn", "error"),
}
_NEVER_UNSET = frozenset(
    {"enabled", "materialized", "severity", "fail_calc", "warn_if", "error_if", "lookback", "delimiter"}
)
_BOOLEANS = frozenset({"enabled", "full_refresh", "store_failures", "quote_columns"})
_INNER_BOOLEANS = {"docs": ("show",), "contract": ("enforced", "alias_types")}
_NOT_TEXT = "Text does not count. In YAML add `| as_bool`; in `config()` compare it: `x == 'true'`."
_TEXTS = frozenset(
    {"materialized", "schema", "database", "alias", "group", "incremental_strategy", "strategy"}
)


class InvalidConfig(SitegenError):
    def __init__(self, key: str, value: object, expected: str, hint: str | None = None) -> None:
        super().__init__(f"The config `{key}` must {expected}, not '{value}'.", hint=hint)
        self.key, self.value = key, value

    def line_in(self, settings: object) -> int:
        """Return the line at which this YAML sets the key to the invalid value, or 0."""
        for key, value in settings.items() if isinstance(settings, dict) else ():
            if str(key).removeprefix("+") == self.key and value == self.value:
                return line_of(settings, key)
            if line := self.line_in(value):
                return line
        return 0


def folder_section(settings: YamlEntry, kind: ResourceType) -> Config | None:
    return next(filter(None, map(settings.mapping, _SECTIONS.get(kind, (f"{kind}s",)))), None)


def folder_layers(
    package: Package, kind: ResourceType, fqn: list[str], rendered: bool = True
) -> Iterator[Config]:
    """The settings of dbt_project.yml that apply to a node, from the widest to the narrowest."""
    level: Any = folder_section(package.settings if rendered else package.unrendered, kind)
    for name in [*fqn, None]:
        if not isinstance(level, dict):
            return
        layer = {
            str(key).removeprefix("+").strip(): value
            for key, value in level.items()
            if not isinstance(value, dict) or str(key).startswith("+")
        }
        if layer:
            yield layer
        level = level.get(name)


def merge_layers(kind: ResourceType, layers: Iterable[Config], aliases: Mapping[str, str]) -> NodeConfig:
    """Merge the layers over the defaults, weakest first. Nested values may be shared between nodes.

    `aliases` are the warehouse's own spellings, such as BigQuery's `project` for `database`.
    """
    config = NodeConfig(known := DEFAULTS[kind])
    for layer in layers:
        for spelling, value in layer.items():
            written = _SPELLINGS.get(spelling) or str(spelling)
            key = aliases.get(written, written)
            if key != written and layer.get(key, value) != value:
                raise InvalidConfig(written, value, f"agree with `{key}`, which is another name for it")
            if key != written and isinstance(value, dict | list):
                raise InvalidConfig(written, value, "be text")
            # A custom config may hold anything.
            is_custom = key not in known and key not in _MAPPINGS and key != "on_error"
            config[key] = _merged(key, config.get(key), _plain(value) if is_custom else _checked(key, value))
    return config


def reconcile_store_failures(config: NodeConfig) -> None:
    """`store_failures_as` outranks `store_failures`, and each implies the other."""
    if config.store_failures_as:
        config.store_failures = config.store_failures_as != "ephemeral"
    elif config.store_failures is not None:
        config.store_failures_as = "table" if config.store_failures else "ephemeral"


def unrendered_config(
    layers: Iterable[Config], calls: Iterable[Config], aliases: Mapping[str, str]
) -> Config:
    """Build dbt's `unrendered_config`, which `state:modified` compares."""
    written = {aliases.get(key, key): value for layer in layers for key, value in layer.items()}
    called: Config = {}
    for call in calls:
        for spelling, value in call.items():
            key = _SPELLINGS.get(spelling, spelling)
            if key in _APPENDED - _HOOKS:
                value = [*called.get(key, ()), *(value if isinstance(value, list) else [value])]
            called[aliases.get(key, key)] = called[key] = value
    return written | called


def _checked(key: str, value: object) -> object:
    if value is None:
        return {} if key in _MAPPINGS else None
    if key == "latest_version_pointer" and isinstance(value, bool):
        return {"enabled": value}
    if key in _MAPPINGS:
        return _checked_mapping(key, value)
    if key in _CHOICES and str(value).lower() not in _CHOICES[key]:
        raise InvalidConfig(key, value, f"be one of {', '.join(_CHOICES[key])}")
    if key in _TEXTS and not isinstance(value, str):
        if isinstance(value, dict | list):
            raise InvalidConfig(key, value, "be text")
        return str(value)
    if key in _BOOLEANS and not isinstance(value, bool):
        raise InvalidConfig(key, value, "be true or false", _NOT_TEXT if isinstance(value, str) else None)
    return _plain(value)


def _text(value: object) -> str:
    """Convert to text, as for a tag called 2024. A `str` is returned as is, to keep its `env_var` mark."""
    return value if isinstance(value, str) else str(value)


def _plain(value: object) -> object:
    return value.isoformat() if isinstance(value, date) else value


def _checked_mapping(key: str, value: object) -> Config:
    if not isinstance(value, dict):
        raise InvalidConfig(key, value, "hold `key: value` pairs")
    if key == "column_types" and not all(isinstance(each, str) for each in value.values()):
        raise InvalidConfig(key, value, "give each column's type as text")
    for name in _INNER_BOOLEANS.get(key, ()):
        if not isinstance(value.get(name), bool | None):
            raise InvalidConfig(key, value, f"give `{name}` as true or false", _NOT_TEXT)
    return {_text(name): item for name, item in value.items()}


def _merged(key: str, below: Any, value: Any) -> object:
    if key in _HOOKS:
        return [
            *(below or ()),
            *map(_hook, value if isinstance(value, list | tuple) else filter(None, [value])),
        ]
    if key in _APPENDED:
        given = value if isinstance(value, list | tuple) else filter(None, [value])
        return [*(below or ()), *map(_text, given)]
    if key in _MERGED:
        return {**(below or {}), **value}
    if key == "grants":
        grants = dict(below or {})
        for privilege, grantees in value.items():
            kept = grants.get(privilege[1:], []) if privilege.startswith("+") else []
            grants[privilege.removeprefix("+")] = [*kept, *as_list(grantees)]
        return grants
    return below if value is None and key in _NEVER_UNSET else value


def _hook(hook: object) -> Hook:
    if isinstance(hook, str) and hook.lstrip().startswith('{"'):  # JSON, from a macro like `after_commit`
        with suppress(ValueError):
            hook = json.loads(hook)
    given: Config = hook if isinstance(hook, dict) else {"sql": hook}
    if not isinstance(given.get("sql"), str):
        raise SitegenError("A hook must be SQL text, or a mapping with `sql`.")
    return Hook(sql=given["sql"], transaction=given.get("transaction", True), index=None)
