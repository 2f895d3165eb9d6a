"""Tracing a project's columns with a cache, in worker processes, and as early as possible."""

import gc
from collections.abc import Callable
from pathlib import Path

import msgspec

from sitegen.api.workers import Job, Workers
from sitegen.cache import Cache, digest
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.project import trace_project
from sitegen.lineage.request import Request, RequestBuilder
from sitegen.manifest.results import Facts


def _tracer() -> Callable[[bytes], bytes]:
    """Encoded values cross a pipe several times faster than pickled ones."""
    from sitegen.lineage.trace import trace

    requests = msgspec.msgpack.Decoder(Request)
    if (
        not gc.get_freeze_count()
    ):  # makes every object old at a stroke, so that no collection below walks them
        gc.freeze()
        gc.unfreeze()

    def traced(request: bytes) -> bytes:
        lineage = msgspec.json.encode(trace(requests.decode(request)))
        gc.collect(0)  # syntax trees have cycles, and are much cheaper to free while in the processor's cache
        return lineage

    return traced


_TRACE = Job(_tracer)


def _first_requests(facts: Facts) -> list[Request]:
    builder = RequestBuilder(facts)
    models = [
        node.unique_id for node in facts.manifest.of_type("model", "snapshot") if node.language == "sql"
    ]
    return [builder.build(key, {}) for key in models if key in facts.compiled and not builder.waits_for(key)]


class Tracer:
    """Traces are found by the content of their requests, so one that was begun too early is only wasted."""

    def __init__(self, target_dir: Path, workers: Workers) -> None:
        self._cache = Cache(target_dir, "lineage")
        self._workers = workers
        self._begun: list[tuple[list[str], Callable[[], list[bytes]]]] = []
        self._under_way: set[str] = set()

    def get_ready(self, items: int) -> None:
        """With no cache to draw on, have the workers start and load sqlglot while other work goes on."""
        if self._cache.is_empty:
            self._workers.expect(items)
            self._workers.prepare(_TRACE)

    @property
    def can_begin_early(self) -> bool:
        """With a cache to draw on, building the requests twice would gain nothing."""
        return bool(self._workers.running) and self._cache.is_empty

    def begin(self, facts: Facts) -> None:
        """Hand the workers every node that waits for no other's trace, and return at once."""
        self._begin(_first_requests(facts))

    def _begin(self, requests: list[Request]) -> list[str]:
        encoded = list(map(msgspec.msgpack.encode, requests))
        keys = list(map(digest, encoded))
        wanted = dict(zip(keys, encoded, strict=True))
        new = {
            key: item for key, item in wanted.items() if key not in self._cache and key not in self._under_way
        }
        if new:
            self._under_way.update(new)
            self._workers.expect(len(self._under_way))
            self._begun.append((list(new), self._workers.begin(_TRACE, list(new.values()))))
        return keys

    def trace(self, facts: Facts) -> dict[str, NodeLineage]:
        lineage = trace_project(facts, self._trace_all)
        self._cache.save()
        self._begun, self._under_way = [], set()
        return lineage

    def _trace_all(self, requests: list[Request]) -> list[NodeLineage]:
        keys = self._begin(requests)
        missing = {key for key in keys if key not in self._cache}
        for begun, finish in self._begun:
            if not missing.isdisjoint(begun):
                for key, traced in zip(begun, finish(), strict=True):
                    self._cache.put(key, traced)
        decoder = msgspec.json.Decoder(NodeLineage)
        return [decoder.decode(self._cache.get(key) or b"") for key in keys]
