"""Compiling the nodes that did not run, with the compile cache. What runs is always compiled afresh."""

from collections.abc import Iterable, Mapping

import msgspec

from sitegen.cache import digest
from sitegen.manifest.dbt_writer import encode
from sitegen.manifest.nodes import Node
from sitegen.manifest.results import Compiled
from sitegen.pipeline.parse import ParsedProject
from sitegen.pipeline.select import COMPILED
from sitegen.project.parse_cache import settings_digest
from sitegen.runner.runner import Runner
from sitegen.secrecy import mask_secrets
from sitegen.templating.jinja.observed import Observed

_DECODER = msgspec.json.Decoder(tuple[Observed, Compiled])


def compile_the_rest(
    parsed: ParsedProject, runner: Runner, saves_cache: bool = True
) -> tuple[dict[str, Compiled], dict[str, str]]:
    """The SQL of every node, and the reason for each that has none. Templates may only query."""
    compiled, cache = runner.compiler.compiled, _CompileCache(parsed)
    rest = [node for node in parsed.manifest.of_type(*COMPILED) if node.unique_id not in compiled]
    cached = cache.find(rest)
    results = runner.compile([node for node in rest if node.unique_id not in cached], may_write=False)
    reasons = {r.unique_id: mask_secrets(r.message or "", parsed.secrets) for r in results if r.failed}
    if saves_cache:
        cache.save(runner.compiler.repeatable)
    return cached | compiled, reasons


class _CompileCache:
    """A render that did not use the database depends only on its node, its parents and the settings."""

    def __init__(self, parsed: ParsedProject) -> None:
        self._parsed = parsed
        self._cache = parsed.paths.cache("compile")
        self._settings = settings_digest(parsed.project, parsed.invocation)
        self._digests = {key: digest(encode(node)).encode() for key, node in parsed.manifest.nodes.items()}

    def find(self, nodes: Iterable[Node]) -> dict[str, Compiled]:
        found = {}
        for node in nodes:
            if kept := self._cache.get(self._key(node)):
                observed, compiled = _DECODER.decode(kept)
                if observed.still_holds(self._parsed.manifest.docs):
                    found[node.unique_id] = compiled
        return found

    def save(self, fresh: Mapping[str, tuple[Observed, Compiled]]) -> None:
        for node_id, render in fresh.items():
            self._cache.put(self._key(self._parsed.manifest.nodes[node_id]), encode(render))
        self._cache.save(self._parsed.secrets)

    def _key(self, node: Node) -> str:
        related = (self._digests.get(key, b"") for key in (node.unique_id, *node.depends_on.nodes))
        return digest(self._settings + b"".join(related))
