"""Keeping the SQL of the nodes that did not run. What runs is always compiled afresh."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import msgspec

from sitegen.cache import digest
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Compiled
from sitegen.pipeline.parse import ParsedProject
from sitegen.project.parse_cache import settings_digest
from sitegen.runner.compiler import Repeatable
from sitegen.templating.lookups import CurrentAnswers
from sitegen.templating.runtime import Runtime

_ONE = msgspec.json.Decoder(Repeatable)
_GROUP = msgspec.json.Decoder(dict[str, Repeatable])


class CompileCache:
    """A render depends only on its node, its parents, the settings and what it observed.

    Templates share `graph` and may change it, so the renders that read it are kept as one group.
    """

    def __init__(self, parsed: ParsedProject, runtime: Runtime) -> None:
        self._parsed, self._runtime = parsed, runtime
        self._cache = parsed.paths.cache("compile")
        self._settings = settings_digest(parsed.project, parsed.invocation)
        self._digests = parsed.node_digests

    def find(self, nodes: Sequence[Node]) -> dict[str, Compiled]:
        kept = {node.unique_id: self._cache.get(self._key(node)) for node in nodes}
        return self._still_holding({key: _ONE.decode(each) for key, each in kept.items() if each})

    def find_graph_readers(self, nodes: Sequence[Node]) -> dict[str, Compiled]:
        """All of the group, or none."""
        group = _GROUP.decode(self._cache.get(self._group_key) or b"{}")
        found = self._still_holding(group) if group.keys() <= {node.unique_id for node in nodes} else {}
        return found if len(found) == len(group) else {}

    def keep_graph_readers(self, fresh: Mapping[str, Repeatable]) -> None:
        """Call it only if no template had read the graph before these were rendered."""
        readers = self._runtime.graph_readers
        is_whole = all(key in fresh and fresh[key].observed.read_graph for key in readers)
        self._cache.put(self._group_key, encode({key: fresh[key] for key in readers if is_whole}))

    def save(self, fresh: Mapping[str, Repeatable]) -> None:
        for node_id, render in fresh.items():
            if not render.observed.read_graph:
                self._cache.put(self._key(self._parsed.manifest.nodes[node_id]), encode(render))
        self._cache.save(self._parsed.secrets)

    def _still_holding(self, renders: Mapping[str, Repeatable]) -> dict[str, Compiled]:
        docs, invocation = self._parsed.manifest.docs, self._parsed.invocation
        with self._runtime.database.session() as session, session.reading():
            answers = CurrentAnswers(self._runtime, session)
            return {
                key: render.in_run(invocation)
                for key, render in renders.items()
                if render.observed.still_holds(docs, invocation) and answers.are_as(render.observed)
            }

    def _key(self, node: Node) -> str:
        related = (self._digests.get(key, b"") for key in (node.unique_id, *node.depends_on.nodes))
        return digest(self._settings + b"".join(related))

    @cached_property
    def _group_key(self) -> str:
        return digest(self._settings, encode(self._parsed.manifest.groups), b"".join(self._digests.values()))
