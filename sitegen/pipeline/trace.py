"""Tracing a project's columns, with the lineage cache and the workers."""

import gc
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

import msgspec

from sitegen.cache import Cache, digest
from sitegen.catalog.readers.tests import tests_to_trace
from sitegen.catalog.vanished import Restored, gone_columns, with_columns_restored
from sitegen.interpreter import age_all_objects
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.project import trace_project, trace_tests
from sitegen.lineage.request import Request, RequestBuilder
from sitegen.manifest.facts import BuiltModels, Facts
from sitegen.parallel import Workers

_REQUESTS = msgspec.msgpack.Decoder(Request)
_LINEAGES = msgspec.json.Decoder(NodeLineage)


class Traces(NamedTuple):
    models: dict[str, NodeLineage]
    tests: dict[str, NodeLineage]
    restored: Restored


class Tracer:
    """Traces are cached by their input, so an early one whose input has since changed is never used."""

    def __init__(self, traces: Cache, workers: Workers) -> None:
        self._traces, self._workers = traces, workers
        self._begun: Iterable[tuple[str, bytes]] = ()

    @property
    def can_begin_early(self) -> bool:
        """With a cache to draw on, building every request twice would gain nothing."""
        return bool(self._workers.running) and self._traces.is_empty

    def begin(self, built: BuiltModels | None) -> None:
        """Hands the workers every model that waits for no other's trace, and returns at once."""
        if built:
            builder = RequestBuilder(built)
            models = (n.unique_id for n in built.manifest.of_type("model", "snapshot") if n.language == "sql")
            ready = (key for key in models if key in built.compiled and not builder.waits_for(key))
            self._begun = self._begin(_encoded([builder.build(key, {}) for key in ready]))

    def trace(self, facts: Facts) -> dict[str, NodeLineage]:
        """The lineage of every model and snapshot."""
        lineage = self._trace(facts, [])[0]
        self._traces.save()
        return lineage

    def trace_with_tests(self, facts: Facts) -> Traces:
        """The same, and the lineage of the tests that need it: to tell which columns they read, or which
        values of their published rows are private. Also both as they would be with the columns that are gone.
        """
        test_ids = list(dict.fromkeys([*tests_to_trace(facts.manifest), *facts.samples]))
        lineage, tests = self._trace(facts, test_ids)
        restored = with_columns_restored(facts, lineage | tests, gone_columns(facts, lineage), self.trace_all)
        self._traces.save()
        return Traces(lineage, tests, restored)

    def _trace(
        self, facts: Facts, test_ids: list[str]
    ) -> tuple[dict[str, NodeLineage], dict[str, NodeLineage]]:
        for key, traced in self._begun:
            self._traces.put(key, traced)
        lineage = trace_project(facts, self.trace_all)
        tests = trace_tests(facts, lineage, test_ids, self.trace_all) if test_ids else {}
        return lineage, tests

    def trace_all(self, requests: list[Request]) -> list[NodeLineage]:
        encoded = _encoded(requests)
        for key, traced in self._begin(encoded):
            self._traces.put(key, traced)
        return [_LINEAGES.decode(self._traces.get(key) or b"") for key, _ in encoded]

    def _begin(self, encoded: list[tuple[str, bytes]]) -> Iterable[tuple[str, bytes]]:
        new = {key: request for key, request in encoded if key not in self._traces}
        return zip(new, self._workers.map("trace", _trace_encoded, list(new.values())), strict=True)


def _encoded(requests: list[Request]) -> list[tuple[str, bytes]]:
    """Each with its cache key. Encoded values cross a pipe several times faster than pickled ones."""
    return [(digest(encoded), encoded) for encoded in map(msgspec.msgpack.encode, requests)]


def _trace_encoded(request: bytes) -> bytes:
    lineage = msgspec.json.encode(load_tracer()(_REQUESTS.decode(request)))
    gc.collect(0)  # syntax trees have cycles, and are much cheaper to free while in the processor's cache
    return lineage


@cache
def load_tracer() -> Callable[[Request], NodeLineage]:
    """Imports sqlglot, which a run that finds every trace in the cache never needs."""
    from sitegen.lineage.trace import trace

    age_all_objects()  # so that no collection above walks them
    return trace
