"""Compiled SQL from earlier commands, for nodes that are only shown. What runs is always compiled afresh."""

from collections.abc import Iterable, Mapping

import msgspec

from sitegen.api.workspace import Workspace
from sitegen.cache import Cache, digest
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Compiled
from sitegen.project.parse_cache import surroundings
from sitegen.templating.observed import Observed

_DECODER = msgspec.json.Decoder(tuple[Observed, Compiled])


class CompileCache:
    """A render that asked the database nothing depends on its node, that node's parents and the settings."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._cache = Cache(workspace.target_dir, "compile")
        self._surroundings = surroundings(workspace.project, workspace.invocation)
        self._digests = {key: digest(encode(node)).encode() for key, node in workspace.manifest.nodes.items()}

    def recall(self, nodes: Iterable[Node]) -> dict[str, Compiled]:
        found = {}
        for node in nodes:
            if kept := self._cache.get(self._key(node)):
                observed, compiled = _DECODER.decode(kept)
                if observed.still_holds(self._workspace.manifest.docs):
                    found[node.unique_id] = compiled
        return found

    def save(self, fresh: Mapping[str, tuple[Observed, Compiled]]) -> None:
        for node_id, render in fresh.items():
            self._cache.put(self._key(self._workspace.manifest.nodes[node_id]), encode(render))
        self._cache.save(self._workspace.secrets)

    def _key(self, node: Node) -> str:
        related = (self._digests.get(key, b"") for key in (node.unique_id, *node.depends_on.nodes))
        return digest(self._surroundings + b"".join(related))
