"""Tracing the facts, and making of them an outline: the Catalog, still without its descriptions."""

from dataclasses import dataclass

from msgspec.structs import replace

from sitegen.catalog.assemble import assemble_undescribed
from sitegen.catalog.clock import Clock
from sitegen.catalog.entries import Catalog
from sitegen.catalog.privacy.sql_guard import SqlGuard
from sitegen.interpreter import age_all_objects
from sitegen.lineage.edges import NodeLineage
from sitegen.manifest.descriptions import redescribed_nodes, without_descriptions
from sitegen.manifest.facts import Facts
from sitegen.pipeline.trace import Tracer


@dataclass(frozen=True)
class Outline:
    facts: Facts  # which it was made from
    pii_markers: tuple[str, ...]
    clock: Clock
    lineage: dict[str, NodeLineage]
    catalog: Catalog
    guard: SqlGuard

    def holds_for(self, facts: Facts, pii_markers: tuple[str, ...]) -> bool:
        """Whether it would come out the same again. Every field of the facts is compared."""
        rest = replace(facts, manifest=self.facts.manifest, judged_at=self.facts.judged_at)
        return (
            (rest, pii_markers) == (self.facts, self.pii_markers)
            and self.clock.still_holds(facts.judged_at)
            and redescribed_nodes(self.facts.manifest, facts.manifest) is not None
        )


def make_outline(facts: Facts, pii_markers: tuple[str, ...], tracer: Tracer, last: Outline | None) -> Outline:
    """`last` itself, if no more than descriptions have changed since."""
    if last and last.holds_for(facts, pii_markers):
        return last
    age_all_objects()  # a collection would walk all that the earlier stages made, while the workers wait
    # What `holds_for` lets differ is taken away, so that nothing here can come to depend on it.
    bare = replace(facts, manifest=without_descriptions(facts.manifest), judged_at=0)
    clock = Clock(facts.judged_at)
    lineage, tests, restored = tracer.trace_with_tests(bare)
    catalog, guard = assemble_undescribed(bare, lineage | tests, pii_markers, restored, clock)
    return Outline(facts, pii_markers, clock, lineage, catalog, guard)
