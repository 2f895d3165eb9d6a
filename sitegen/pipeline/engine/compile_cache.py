"""Keeping the SQL of the nodes that did not run. What runs is always compiled afresh."""

from collections.abc import Iterable, Mapping

import msgspec

from sitegen.cache import digest
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Compiled
from sitegen.pipeline.parse import ParsedProject
from sitegen.project.parse_cache import settings_digest
from sitegen.runner.compiler import Repeatable

_DECODER = msgspec.json.Decoder(Repeatable)


class CompileCache:
    """A render that did not use the database depends only on its node, its parents and the settings."""

    def __init__(self, parsed: ParsedProject) -> None:
        self._parsed = parsed
        self._cache = parsed.paths.cache("compile")
        self._settings = settings_digest(parsed.project, parsed.invocation)
        self._digests = parsed.node_digests

    def find(self, nodes: Iterable[Node]) -> dict[str, Compiled]:
        found = {}
        for node in nodes:
            if kept := self._cache.get(self._key(node)):
                render = _DECODER.decode(kept)
                if render.observed.still_holds(self._parsed.manifest.docs, self._parsed.invocation):
                    found[node.unique_id] = render.in_run(self._parsed.invocation)
        return found

    def save(self, fresh: Mapping[str, Repeatable]) -> None:
        for node_id, render in fresh.items():
            self._cache.put(self._key(self._parsed.manifest.nodes[node_id]), encode(render))
        self._cache.save(self._parsed.secrets)

    def _key(self, node: Node) -> str:
        related = (self._digests.get(key, b"") for key in (node.unique_id, *node.depends_on.nodes))
        return digest(self._settings + b"".join(related))
