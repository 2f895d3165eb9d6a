"""The name of a table or view. Templates use these objects, so the public attributes have dbt's names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

CTE_PREFIX = "__dbt__cte__"
PARTS = ("database", "schema", "identifier")


class Policy(NamedTuple):
    """For each part of a name, whether to quote it or whether to include it."""

    database: bool = True
    schema: bool = True
    identifier: bool = True

    def updated(self, changes: "Mapping[str, Any] | Policy | None") -> "Policy":
        if isinstance(changes, Policy):
            return changes
        if not changes:
            return self
        return self._replace(**{part: changes[part] for part in PARTS if changes.get(part) is not None})

    def get_part(self, part: str) -> bool:
        return bool(getattr(self, part))


class RelationPath(NamedTuple):
    database: str | None
    schema: str | None
    identifier: str | None


@dataclass(frozen=True, eq=False, repr=False)
class Relation(Mapping[str, Any]):
    """A qualified name. It is also a mapping, because packages recognise a relation by `get('metadata')`."""

    database: str | None = None
    schema: str | None = None
    identifier: str | None = None
    type: str | None = None
    quote_policy: Policy = Policy()  # noqa: RUF009 (immutable)
    include_policy: Policy = Policy()  # noqa: RUF009
    quote_character: str = '"'
    external: str | None = None  # SQL that stands for the relation, such as a file's path
    subquery: str | None = None  # what to read instead under --empty or in a microbatch

    def render(self) -> str:
        return self._name

    @cached_property
    def _name(self) -> str:
        parts = zip(self.path, self.include_policy, self.quote_policy, strict=True)
        shown = [self.quoted(name) if quote else name for name, include, quote in parts if name and include]
        return self.external or ".".join(shown)

    def __str__(self) -> str:
        return self.subquery or self._name

    def __repr__(self) -> str:
        return f"<Relation {self._name}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Relation) and (self._name, self.type) == (other._name, other.type)

    def __hash__(self) -> int:
        return hash(self._name)

    def __getitem__(self, key: str) -> Any:
        if key == "metadata":
            return {"type": "Relation"}
        if key in (*PARTS, "name", "table", "type", "path"):
            return getattr(self, key)
        raise KeyError(key)

    def __iter__(self) -> Iterator[str]:
        return iter((*PARTS, "type"))

    def __len__(self) -> int:
        return len(PARTS) + 1

    def quoted(self, identifier: str) -> str:
        return quote(identifier, self.quote_character)

    @property
    def path(self) -> RelationPath:
        return RelationPath(self.database, self.schema, self.identifier)

    @property
    def name(self) -> str | None:
        return self.identifier

    table = name

    @property
    def project(self) -> str | None:
        return self.database

    @property
    def dataset(self) -> str | None:
        return self.schema

    @property
    def is_table(self) -> bool:
        return self.type == "table"

    @property
    def is_view(self) -> bool:
        return self.type == "view"

    @property
    def is_cte(self) -> bool:
        return self.type == "cte"

    @property
    def is_materialized_view(self) -> bool:
        return self.type == "materialized_view"

    @property
    def can_be_renamed(self) -> bool:
        return self.is_table or self.is_view

    can_be_replaced = can_be_renamed

    def include(
        self, database: bool | None = None, schema: bool | None = None, identifier: bool | None = None
    ) -> Self:
        changes = dict(zip(PARTS, (database, schema, identifier), strict=True))
        return replace(self, include_policy=self.include_policy.updated(changes), subquery=None)

    def quote(
        self, database: bool | None = None, schema: bool | None = None, identifier: bool | None = None
    ) -> Self:
        changes = dict(zip(PARTS, (database, schema, identifier), strict=True))
        return replace(self, quote_policy=self.quote_policy.updated(changes))

    def incorporate(self, path: Mapping[str, Any] | None = None, **changes: Any) -> Self:
        for policy in ("quote_policy", "include_policy"):
            changes[policy] = getattr(self, policy).updated(changes.get(policy))
        parts = {part: name for part, name in (path or {}).items() if part in PARTS}
        return replace(self, **parts, **changes, subquery=None)

    def replace_path(self, **path: str | None) -> Self:
        return self.incorporate(path)

    def without_identifier(self) -> Self:
        return self.incorporate({"identifier": None}, include_policy={"identifier": False})

    def information_schema(self, view_name: str | None = None) -> Self:
        return replace(
            self,
            schema="INFORMATION_SCHEMA",
            identifier=view_name,
            type="view",
            quote_policy=self.quote_policy._replace(schema=False, identifier=False),
            include_policy=Policy(),
            subquery=None,
        )

    def information_schema_only(self) -> Self:
        return self.information_schema()

    def matches(
        self, database: str | None = None, schema: str | None = None, identifier: str | None = None
    ) -> bool:
        wanted = zip((database, schema, identifier), self.path, strict=True)
        return all(name is None or name.lower() == (own or "").lower() for name, own in wanted)


def quote(identifier: str, character: str = '"') -> str:
    if character == "`":
        return "`" + str(identifier).replace("\\", "\\\\").replace("`", "\\`") + "`"
    return quote_by_doubling(identifier, character)


def quote_by_doubling(identifier: str, character: str) -> str:
    closing = closing_quote(character)
    return character + str(identifier).replace(closing, closing * 2) + closing


def closing_quote(character: str) -> str:
    return "]" if character == "[" else character
