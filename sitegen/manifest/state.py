"""An earlier run's artifacts, for `state:`, `result:` and `source_status:` selectors and for `--defer`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.contract_changes import breaking_changes, contract_of
from sitegen.manifest.functions import behaviour_of
from sitegen.manifest.nodes import Manifest, Node
from sitegen.manifest.semantic_changes import is_redefined
from sitegen.manifest.typed_mapping import JsonObject
from sitegen.manifest.written_config import written_config

Comparison = Callable[[Node, Node], bool]  # (new, old) -> whether they differ

_LOCATION = ("database", "schema", "alias")
_NOT_COMPARED = (*_LOCATION, "tags", "group")


class _Result(msgspec.Struct):
    unique_id: str
    status: str = ""
    max_loaded_at: datetime | None = None


class _ResultsFile(msgspec.Struct):
    results: list[_Result]
    args: JsonObject | None = None


@dataclass
class State:
    folder: Path
    own_target: Path  # holds this project's latest sources.json
    as_written: bool = True  # compare settings' Jinja, and not the values that it gave
    breaking: list[SitegenError] = field(default_factory=list)  # warnings of broken unversioned contracts

    @cached_property
    def manifest(self) -> Manifest:
        from sitegen.manifest.dbt_reader import read_manifest

        return read_manifest(self.folder / "manifest.json")

    def had_result(self, status: str) -> Callable[[Node], bool]:
        ids = {each.unique_id for each in _results(self.folder / "run_results.json") if each.status == status}
        return lambda node: node.unique_id in ids

    def is_fresher(self, _: str) -> Callable[[Node], bool]:
        before, now = (
            {
                each.unique_id: each.max_loaded_at.replace(tzinfo=each.max_loaded_at.tzinfo or UTC)
                for each in _results(folder / "sources.json")
                if each.max_loaded_at
            }
            for folder in (self.folder, self.own_target)
        )
        ids = {key for key, loaded_at in now.items() if key not in before or loaded_at > before[key]}
        return lambda node: node.unique_id in ids

    def comparison(self, manifest: Manifest, value: str) -> Callable[[Node], bool]:
        earlier = self.manifest.nodes
        checks = _CHECKS | {"macros": _macros_check(manifest, self.manifest)}

        def differs(node: Node, names: list[str]) -> bool:
            old = earlier.get(node.unique_id)
            if old and self.as_written:
                node, old = _as_written(node, old)
            return old is None or any(checks[name](node, old) for name in names)

        choices: dict[str, Callable[[Node], bool]] = {
            "new": lambda node: node.unique_id not in earlier,
            "old": lambda node: node.unique_id in earlier,
            "modified": lambda node: differs(node, list(checks)),
            "unmodified": lambda node: not differs(node, list(checks)),
            **{f"modified.{name}": partial(differs, names=[name]) for name in checks},
        }
        if value not in choices:
            raise SitegenError(f"'{value}' is not valid for `state:`.", hint=did_you_mean(value, choices))
        if value in ("modified", "unmodified", "modified.contract"):
            self.breaking = list(self._broken_contracts(manifest))
        return choices[value]

    def _broken_contracts(self, manifest: Manifest) -> Iterator[SitegenError]:
        for old in self.manifest.of_type("model"):
            new = manifest.nodes.get(old.unique_id)
            if new:
                changes = list(breaking_changes(new, old))
            else:
                changes = (
                    ["the model is gone"] if old.config.enforces_contract and not _is_retired(old) else []
                )
            if changes:
                cause = f"The contract of '{old.display_name}' is broken: {'; '.join(changes)}."
                hint = "Only add to it, or make the change in a new version of the model."
                error = SitegenError(
                    cause, (new or old).properties_path, new.patch_line if new else None, hint
                )
                if old.version is not None:
                    raise error
                yield error


def _is_retired(model: Node) -> bool:
    date = model.deprecation_date
    return date is not None and datetime.fromisoformat(date).astimezone() < datetime.now().astimezone()


def _results(path: Path) -> list[_Result]:
    try:
        artifact = msgspec.json.decode(path.read_bytes(), type=_ResultsFile)
    except (OSError, msgspec.DecodeError):
        raise SitegenError(
            "This selector needs the results in this file, which cannot be read.", str(path)
        ) from None
    if (artifact.args or {}).get("trial"):
        cause = "These results are from a trial, on a copy, and say nothing of what the database needs."
        raise SitegenError(cause, str(path), hint="Use the target folder of a `build`.")
    return artifact.results


def _plain(value: object) -> Any:
    """Round-trip through JSON, so that the value compares equal to one read from the old manifest."""
    return msgspec.json.decode(msgspec.json.encode(value, enc_hook=str))


def _as_written(new: Node, old: Node) -> tuple[Node, Node]:
    if new.resource_type == "source":
        ours, theirs = ([n.details.get(f"unrendered_{part}") for part in _LOCATION[:2]] for n in (new, old))
        is_same = ours == theirs and any(ours)
        return new, replace(old, database=new.database, schema=new.schema) if is_same else old
    if new.test_metadata or new.unrendered_config == old.unrendered_config:
        return new, old
    return replace(new, unrendered_config=written_config(new)), replace(
        old, unrendered_config=written_config(old)
    )


def _body_differs(new: Node, old: Node) -> bool:
    match new.resource_type:
        case "function" if _plain(behaviour_of(new)) != _plain(behaviour_of(old)):
            return True
        case "seed":
            return new.checksum != old.checksum
        case "unit_test":
            return any(
                _plain(new.details.get(key)) != old.details.get(key)
                for key in ("given", "expect", "overrides")
            )
        case "source":
            return _source_settings(new) != _source_settings(old)
        case "exposure" | "metric" | "semantic_model" | "saved_query":
            fields = ("type", "label", "url", "maturity", "description", "fqn")
            same_parents = set(new.depends_on.nodes) == set(old.depends_on.nodes)
            same_owner = _set_parts(new.owner) == _set_parts(old.owner)
            return (
                not (same_parents and same_owner)
                or is_redefined(new, old)
                or any(getattr(new, name) != getattr(old, name) for name in fields)
            )
    same_code = new.test_metadata is not None or new.raw_code.splitlines() == old.raw_code.splitlines()
    return not same_code or _as_referred_to(new) != _as_referred_to(old)


def _as_referred_to(node: Node) -> object:
    retires = node.deprecation_date and datetime.fromisoformat(node.deprecation_date).astimezone()
    return node.fqn, node.access, node.latest_version, retires


def _source_settings(source: Node) -> object:
    nested = [source.freshness, source.details.get("quoting"), source.details.get("external")]
    times = source.loaded_at_field, source.loaded_at_query, source.config.event_time
    return source.fqn, times, _set_parts(_plain(dict(enumerate(nested))))


def _set_parts(value: object) -> object:
    """Without the empty defaults, which each tool fills in differently."""
    if isinstance(value, list):
        return list(map(_set_parts, value))
    if not isinstance(value, dict):
        return value
    parts = {key: _set_parts(item) for key, item in value.items()}
    return {key: item for key, item in parts.items() if item not in (None, "", [], {})}


def _configs_differ(new: Node, old: Node) -> bool:
    if new.resource_type in ("source", "unit_test"):
        return False
    # dbt adds `enabled` to every function that YAML describes.
    ignored = (*_NOT_COMPARED, "enabled") if new.resource_type == "function" else _NOT_COMPARED
    ours, theirs = (
        {key: value for key, value in _plain(node.unrendered_config).items() if key not in ignored}
        for node in (new, old)
    )
    return ours != theirs and _undoubled(ours) != _undoubled(theirs)


def _undoubled(value: object) -> object:
    """In its `unrendered_config`, dbt 1.12 writes each list from a YAML file twice over."""
    if isinstance(value, dict):
        return {key: _undoubled(item) for key, item in value.items()}
    if isinstance(value, list) and value == (half := value[: len(value) // 2]) * 2:
        return half
    return value


def _relation_differs(new: Node, old: Node) -> bool:
    if new.resource_type == "source":
        ours, theirs = (node.details.get("unrendered_database") for node in (new, old))
        is_moved = bool(ours and theirs) and ours != theirs  # the default database follows the target
        return is_moved or (new.schema, new.alias) != (old.schema, old.alias)
    return any(new.unrendered_config.get(key) != old.unrendered_config.get(key) for key in _LOCATION)


def _persisted_descriptions_differ(new: Node, old: Node) -> bool:
    persisted = new.config.persist_docs
    ours, theirs = (
        {name: column.description for name, column in node.columns.items()} for node in (new, old)
    )
    relation_differs = persisted.get("relation") and new.description != old.description
    return bool(relation_differs or (persisted.get("columns") and ours != theirs))


def _macros_check(manifest: Manifest, earlier: Manifest) -> Comparison:
    def text(source: Manifest, macro_id: str) -> list[str] | None:
        macro = source.macros.get(macro_id)
        return macro.macro_sql.strip().splitlines() if macro else None

    @cache
    def changed(macro_id: str) -> bool:
        return any(
            text(manifest, each) != text(earlier, each) for each in manifest.macros_reached([macro_id])
        )

    def differs(new: Node, old: Node) -> bool:
        if new.test_metadata and _is_defined(old) and not _is_defined(new):
            cause = (
                f"The generic test '{new.test_metadata.name}' is still used here, but is no longer defined."
            )
            raise SitegenError(cause, new.original_file_path, new.line)
        return any(map(changed, new.depends_on.macros))

    return differs


def _is_defined(test: Node) -> bool:
    name = test.test_metadata and test.test_metadata.name
    return any(macro_id.endswith(f".test_{name}") for macro_id in test.depends_on.macros)


_CHECKS: dict[str, Comparison] = {
    "body": _body_differs,
    "configs": _configs_differ,
    "relation": _relation_differs,
    "persisted_descriptions": _persisted_descriptions_differ,
    "contract": lambda new, old: contract_of(new) != contract_of(old),
}
