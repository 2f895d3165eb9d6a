"""Tracing a project's columns, with the lineage cache and the workers."""

import gc
from collections.abc import Callable
from functools import cache, partial

import msgspec

from sitegen.cache import Cache, digest
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.project import trace_project, trace_tests
from sitegen.lineage.request import Request
from sitegen.manifest.results import Facts
from sitegen.parallel import Workers

_REQUESTS = msgspec.msgpack.Decoder(Request)
_LINEAGES = msgspec.json.Decoder(NodeLineage)


def trace_columns(facts: Facts, traces: Cache, workers: Workers) -> dict[str, NodeLineage]:
    """The lineage of every model and snapshot."""
    lineage = trace_project(facts, partial(_trace_all, traces, workers))
    traces.save()
    return lineage


def with_sampled_tests(facts: Facts, lineage: dict[str, NodeLineage]) -> dict[str, NodeLineage]:
    """Adds the tests whose failing rows are published, since their lineage tells which values are private."""
    return lineage | trace_tests(facts, lineage, facts.samples) if facts.samples else lineage


def _trace_all(traces: Cache, workers: Workers, requests: list[Request]) -> list[NodeLineage]:
    """Requests and results stay encoded: they cross a pipe several times faster than pickled ones."""
    encoded = list(map(msgspec.msgpack.encode, requests))
    keys = list(map(digest, encoded))
    new = {key: request for key, request in zip(keys, encoded, strict=True) if key not in traces}
    for key, traced in zip(new, workers.map("trace", _trace_encoded, list(new.values())), strict=True):
        traces.put(key, traced)
    return [_LINEAGES.decode(traces.get(key) or b"") for key in keys]


def _trace_encoded(request: bytes) -> bytes:
    lineage = msgspec.json.encode(load_tracer(None)(_REQUESTS.decode(request)))
    gc.collect(0)  # syntax trees have cycles, and are much cheaper to free while in the processor's cache
    return lineage


@cache
def load_tracer(_: None) -> Callable[[Request], NodeLineage]:
    """Imports sqlglot, which a run that finds every trace in the cache never needs."""
    from sitegen.lineage.trace import trace

    return trace
