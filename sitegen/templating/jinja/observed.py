"""What renders read that is not in a cache's key, to tell whether a cached one is still valid."""

import os
from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct

from sitegen.cache import digest
from sitegen.manifest.nodes import Doc


class CurrentRun(Protocol):
    @property
    def flags_digest(self) -> str: ...

    def read_clock(self, template: str) -> str | None: ...


class Observed(Struct, omit_defaults=True):
    # Each name that was looked up, with a digest of its value, or "" if it had none.
    environment: dict[str, str] = {}
    docs: dict[str, str] = {}
    flags: str = ""  # a digest of them all, if any was read
    clock: dict[str, str | None] = {}  # what each clock template gave; None for a stamp, where any will do
    # By node, what the database said of its relation; see `lookups.py`.
    relation_types: dict[str, str] = {}
    columns: dict[str, str] = {}
    read_graph: bool = False
    is_repeatable: bool = True  # false once it logs, or uses randomness, the database or the clock otherwise
    read_private: bool = False  # a value in YAML came from outside the project's files

    def note_variable(self, name: str) -> None:
        self.environment[name] = variable_digest(name)

    def note_doc(self, doc_id: str, docs: Mapping[str, Doc]) -> None:
        self.docs[doc_id] = _doc_digest(docs.get(doc_id))

    def note_clock(self, template: str, text: str) -> None:
        self.is_repeatable &= self.clock.get(template) in (None, text)
        self.clock[template] = text

    def note_stamp(self, template: str) -> None:
        self.clock.setdefault(template, None)

    def note_answer(self, answers: dict[str, str], node_id: str, answer: str) -> None:
        self.is_repeatable &= bool(answer) and answers.setdefault(node_id, answer) == answer

    @property
    def is_the_same_in_every_run(self) -> bool:
        varies = self.flags or self.clock or self.relation_types or self.columns or self.read_graph
        return self.is_repeatable and not varies

    def has_same_environment(self) -> bool:
        return all(variable_digest(name) == seen for name, seen in self.environment.items())

    def still_holds(self, docs: Mapping[str, Doc], run: CurrentRun) -> bool:
        return (
            self.has_same_environment()
            and all(_doc_digest(docs.get(doc_id)) == seen for doc_id, seen in self.docs.items())
            and (not self.flags or self.flags == run.flags_digest)
            and all(
                (text := run.read_clock(template)) is not None and seen in (None, text)
                for template, seen in self.clock.items()
            )
        )


def variable_digest(name: str) -> str:
    return digest(os.fsencode(os.environ[name])) if name in os.environ else ""


def _doc_digest(doc: Doc | None) -> str:
    return digest(doc.block_contents.encode()) if doc else ""
