"""The part of a project that a comparison of two compiles must look at."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from sitegen.catalog.diff.data_files import reading_any
from sitegen.catalog.diff.states import seed_digest
from sitegen.catalog.metrics.definitions import SEMANTIC_TYPES
from sitegen.catalog.readers.project import ProjectReaders
from sitegen.catalog.readers.uses import ANY_TABLE
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.request import last_word, words_of
from sitegen.manifest.facts import Facts
from sitegen.manifest.graph import children_of, reachable
from sitegen.manifest.nodes import Manifest


class Scope:
    def __init__(self, before: Facts, after: Facts, edited: set[str], changed_files: Sequence[str]) -> None:
        self._before, self._after, self._changed_files = before, after, changed_files
        doubtful = (key for key, each in after.compiled.items() if each.is_doubtful)
        self._changed = {*edited, *after.not_compiled, *doubtful}

    @cached_property
    def traced(self) -> set[str]:
        """The changed or incomparable nodes, their descendants, and the ancestors of all those."""
        return self._with_ancestors(self._with_descendants(self._changed))

    def described(self, lineage: Mapping[str, NodeLineage]) -> set[str] | None:
        """Those, and every other node that a report may name; None for all. `lineage` is the head's."""
        before, after = self._before.manifest, self._after.manifest
        if _macro_code(before) != _macro_code(after):  # a materialization is in no node's SQL
            return None
        reported = {*reading_any(self._after, self._changed_files), *_never_compared(after)}
        below = self._with_descendants(self._changed | reported)
        if below:
            configs = ProjectReaders(after, lineage, self._after.compiled).configs
            below |= self._with_descendants(
                use.node for table in (*below, ANY_TABLE) for use in configs.get(table, ())
            )
        # A metric may use a dimension of a semantic model that is not its parent.
        semantic = {node.unique_id for each in (before, after) for node in each.of_type(*SEMANTIC_TYPES)}
        if semantic and not semantic.isdisjoint(self._with_ancestors(below)):
            below |= self._with_descendants(semantic)
        everywhere = (node for each in (before, after) for node in each.of_type("operation", "function"))
        return self._with_ancestors(below | {node.unique_id for node in everywhere})

    def _with_descendants(self, node_ids: Iterable[str]) -> set[str]:
        found = set(node_ids)
        return found and found | reachable(self._children, found)

    def _with_ancestors(self, node_ids: set[str]) -> set[str]:
        return node_ids and node_ids | reachable(self._parents, node_ids)

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        """On either side. Any table whose name appears in a node's SQL counts as its parent."""
        sides = self._before, self._after
        parents: dict[str, set[str]] = {key: set() for facts in sides for key in facts.manifest.nodes}
        tables: dict[str, set[str]] = {}
        for key, node in (each for facts in sides for each in facts.manifest.nodes.items()):
            parents[key].update(filter(parents.__contains__, node.depends_on.nodes))
            if node.has_relation:
                tables.setdefault(last_word(node.alias), set()).add(key)
        texts = {(key, each.sql, each.other_sql) for facts in sides for key, each in facts.compiled.items()}
        for key, sql, other_sql in texts:
            parents[key].update(
                *map(tables.__getitem__, words_of(f"{sql} {other_sql or ''}") & tables.keys())
            )
        return {key: list(each) for key, each in parents.items()}

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        return children_of(self._parents)


def narrowed(facts: Facts, node_ids: Collection[str]) -> Facts:
    """`node_ids` holds the ancestors of each of its nodes."""
    nodes = {key: node for key, node in facts.manifest.nodes.items() if key in node_ids}
    return replace(
        facts,
        manifest=replace(facts.manifest, nodes=nodes),
        compiled={key: each for key, each in facts.compiled.items() if key in nodes},
        not_compiled={key: each for key, each in facts.not_compiled.items() if key in nodes},
        tables=facts.tables and {key: each for key, each in facts.tables.items() if key in nodes},
    )


def _macro_code(manifest: Manifest) -> dict[str, str]:
    return {key: macro.macro_sql for key, macro in manifest.macros.items()}


def _never_compared(manifest: Manifest) -> list[str]:
    """They are reported although both sides have them alike."""
    seeds = [seed for seed in manifest.of_type("seed") if not seed_digest(seed)]
    semantic = [node for node in manifest.of_type(*SEMANTIC_TYPES) if node.environment_keys]
    return [node.unique_id for node in (*seeds, *semantic)]
