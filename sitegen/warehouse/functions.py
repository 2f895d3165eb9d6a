"""Creating user-defined functions: what the warehouses' statements have in common."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sitegen.manifest.config import NodeConfig
from sitegen.manifest.functions import Signature
from sitegen.warehouse.relation import Relation


class Form(NamedTuple):
    """The function itself, or one of its overloads."""

    signature: Signature
    body: str  # compiled


@dataclass(frozen=True)
class Function:
    name: Relation
    language: str
    config: NodeConfig
    forms: Sequence[Form]
    volatility: str  # in the warehouse's words; empty if none is declared
    calls_overloads: bool
    literal: Callable[[str], str]  # the warehouse's, for a body that cannot be quoted as it stands

    def heading(self, form: Form, spell: Callable[[str], str] = str) -> str:
        """`spell` is applied to each argument's name."""
        arguments = ", ".join(
            f"{spell(each.name)} {each.type}" + ("" if each.default is None else f" default {each.default}")
            for each in form.signature.arguments
        )
        kind = "aggregate function" if self.config.function_type == "aggregate" else "function"
        return (
            f"create or replace {kind} {self.name.render()} ({arguments})\nreturns {form.signature.returns}"
        )


@dataclass(frozen=True)
class FunctionSupport:
    """A warehouse's user-defined functions."""

    languages: Mapping[str, Sequence[str]]  # for each `type` of function that it has
    volatilities: Mapping[str, Mapping[str, str]]  # by language: the words for each that it can declare
    statements: Callable[[Function], list[str]]
    # A query for the signature of every function of its name, where an edit can leave an old one behind.
    signatures_sql: Callable[[Function], str] | None = None
