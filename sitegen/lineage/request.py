"""Everything needed to trace one node, as a small value that can be hashed or sent to another process."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from msgspec import Struct

from sitegen.lineage.dialects import rules_for
from sitegen.lineage.edges import NodeLineage
from sitegen.lineage.run_clock import stand_ins, with_stand_ins
from sitegen.manifest.config import Names
from sitegen.manifest.facts import BuiltModels, Facts
from sitegen.manifest.functions import (
    Signature,
    behaviour_of,
    functions_called,
    functions_reached,
    signatures_of,
)
from sitegen.manifest.nodes import RELATIONS, Node
from sitegen.manifest.results import Compiled, Table
from sitegen.phrases import phrase

Columns = list[tuple[str, str]]  # each name, with its type if that has fields of its own, or else ""
Name = tuple[str, str, str]  # database, schema and table; "" for a part that is not known

EPHEMERAL_PREFIX = "__dbt__cte__"
ARGUMENTS = "__sitegen_arguments"
DEFAULT_SCHEMAS = ("main", "public")
_WORD = re.compile(r"\w+")
_ONLY_WORDS = "".join(letter if _WORD.match(letter) else " " for letter in map(chr, range(128)))
_is_nested_type = lru_cache(maxsize=256)(
    re.compile(r"\b(struct|row|record|map|tuple)\b", re.IGNORECASE).search
)


class Input(Struct, gc=False, omit_defaults=True):
    """A node of the project that the SQL may select from."""

    node: str
    names: list[Name]
    columns: Columns
    complete: bool = True  # False when there may be more columns than these
    has_used_columns: bool = False  # incomplete, but with every column that the project documents or names
    documented: list[str] = []  # the columns in its YAML, for when the real ones are unknown
    # Names before a rename: the node's, and its columns' by lower-case name. Fingerprints use these.
    former_node: str = ""
    former_columns: dict[str, str] = {}
    location: str | None = None  # what stands for an external source in SQL: `read_csv('a.csv')`


class Called(Struct, kw_only=True, gc=False, omit_defaults=True):
    """A function of the project that the SQL calls."""

    name: str  # in lower case, without its schema
    definition: str  # its signatures, and its code as written if `is_compared_by_text`
    is_compared_by_text: bool  # since it is not SQL, or a digest of its SQL would cover a private value
    forms: "list[Request]"  # each body as a query of one column, from the table of its arguments
    is_aggregate: bool = False
    may_read_more: bool = False  # tables that `forms` does not show


class Request(Struct, kw_only=True, gc=False, omit_defaults=True):
    sql: str
    adapter_type: str
    other_sql: str | None = None
    queries: list[str] = []  # those that its template sent
    inputs: list[Input] = []
    functions: list[Called] = []
    own_name: Name | None = None
    own_columns: Columns | None = None  # as the warehouse reports them
    # Columns that the materialization adds, each with the words of the config that it is computed from.
    added_columns: dict[str, list[str]] = {}
    row_keys: list[str] = []  # words in the configs that identify its rows; "*" is every column
    is_test: bool = False  # its rows are only counted, so a column that `*` passes on is not read
    may_lack_columns: bool = False  # a macro wrote it from an incomplete list of a parent's columns
    doubt: str | None = None  # why the SQL may differ from what really runs
    has_old_fingerprints: bool = False  # as in baselines of revision 1, where `a = b` differs from `b = a`


class RequestBuilder:
    def __init__(self, facts: Facts | BuiltModels) -> None:
        self._facts = facts
        self._nodes = facts.manifest.nodes
        self._rules = rules_for(facts.manifest.adapter_type)
        self._built = {
            node_id: _top_level_columns(table)
            for node_id, table in (facts.inferred | (facts.tables or {})).items()
            if table.columns and node_id in self._nodes and not self._nodes[node_id].is_ephemeral
        }
        self._by_words: dict[str, dict[str, list[Node]]] = defaultdict(lambda: defaultdict(list))
        for node in self._nodes.values():
            if node.has_relation:
                self._by_words[last_word(node.alias or node.name)][last_word(node.schema)].append(node)

    def is_known(self, node_id: str) -> bool:
        """Whether all its columns are, without tracing it."""
        return node_id in self._built

    def waits_for(self, node_id: str) -> list[str]:
        """Return the parents to trace first, because the warehouse did not report their columns."""
        node = self._nodes[node_id]
        return [
            parent.unique_id
            for caller in (node, *functions_reached(node, self._nodes))
            for parent in self._parents(caller)
            if parent.unique_id not in self._built and parent.resource_type in ("model", "snapshot")
            if not parent.is_outside
        ]

    def build(self, node_id: str, traced: Mapping[str, NodeLineage]) -> Request:
        """Build the request for a compiled node. `traced` must hold the nodes that `waits_for` returns."""
        node, compiled = self._nodes[node_id], self._facts.compiled[node_id]
        inputs, fixed = self._inputs(node, _all_sql(compiled), traced), self.stand_ins(node_id)
        return Request(
            sql=with_stand_ins(compiled.own_sql or compiled.sql, fixed),
            other_sql=compiled.other_sql and with_stand_ins(compiled.other_sql, fixed),
            queries=[with_stand_ins(query, fixed) for query in compiled.queries],
            adapter_type=self._facts.manifest.adapter_type,
            inputs=inputs,
            functions=self._called(node, traced),
            own_name=_names(node)[0] if node.has_relation else None,
            own_columns=self._built.get(node_id) if node.has_relation else None,
            added_columns=_snapshot_columns(node),
            row_keys=_row_keys(node),
            is_test=node.resource_type == "test",
            may_lack_columns=compiled.is_doubtful,
            doubt=_doubt(node, compiled, inputs),
        )

    def stand_ins(self, node_id: str) -> dict[str, str]:
        """What its request has in place of the run's time and id."""
        return stand_ins(_all_sql(self._facts.compiled[node_id]), self._facts.clock)

    def _inputs(self, node: Node, sql: str, traced: Mapping[str, NodeLineage]) -> list[Input]:
        inputs = {
            parent.unique_id: self.input(parent, traced.get(parent.unique_id))
            for parent in self._parents(node)
        }
        for other in self._mentioned(node, sql):
            if other.unique_id not in inputs and other is not node:
                inputs[other.unique_id] = self.input(other, None)
        return list(inputs.values())

    def _called(self, caller: Node, traced: Mapping[str, NodeLineage]) -> list[Called]:
        return [self._function(function, traced) for function in functions_called(caller, self._nodes)]

    def _function(self, function: Node, traced: Mapping[str, NodeLineage]) -> Called:
        compiled, inner = self._facts.compiled.get(function.unique_id), self._called(function, traced)
        signatures = signatures_of(function)
        own = compiled.sql if compiled else function.raw_code
        bodies = [own, *(each.source for each in signatures[1:])]
        forms = [
            Request(
                sql=f"select (\n{body.rstrip().removesuffix(';')}\n) as result from {ARGUMENTS}",
                adapter_type=self._facts.manifest.adapter_type,
                inputs=[
                    Input(
                        ARGUMENTS,
                        [("", "", self._rules.stored(ARGUMENTS, False))],
                        self._columns_of(signature),
                    ),
                    *self._inputs(function, body, traced),
                ],
                functions=inner,
            )
            for signature, body in zip(signatures, bodies, strict=True)
            if function.language == "sql"
        ]
        is_private = function.environment_keys or (
            compiled and (compiled.read_environment or compiled.read_rows)
        )
        by_text = bool(is_private or not forms)
        return Called(
            name=function.alias.lower(),
            definition=str(
                [by_text and function.raw_code, function.environment_keys or behaviour_of(function)]
            ),
            is_compared_by_text=by_text,
            forms=forms,
            is_aggregate=function.config.function_type == "aggregate",
            may_read_more=not forms and bool(function.depends_on.nodes),
        )

    def _columns_of(self, signature: Signature) -> Columns:
        return [(self._rules.stored(each.name, False), "") for each in signature.arguments]

    def _parents(self, node: Node) -> list[Node]:
        parents = (self._nodes.get(parent_id) for parent_id in dict.fromkeys(node.depends_on.nodes))
        return [parent for parent in parents if parent and parent.resource_type in RELATIONS]

    def _mentioned(self, node: Node, sql: str) -> Iterator[Node]:
        """Yield nodes that the SQL may name without `ref`. The tracer decides whether it really does."""
        words = words_of(sql)
        schemas = words | {last_word(node.schema), *DEFAULT_SCHEMAS}
        for word in sorted(filter(self._by_words.__contains__, words)):
            by_schema = self._by_words[word]
            for schema in sorted(by_schema.keys() & schemas):
                yield from by_schema[schema]

    def input(self, node: Node, lineage: NodeLineage | None) -> Input:
        found = Input(node.unique_id, _names(node), [], location=external_location(node))
        if node.unique_id in self._built:
            found.columns = self._built[node.unique_id]
        elif lineage and lineage.columns:
            found.columns = [(name, column.nested_type or "") for name, column in lineage.columns.items()]
            found.complete = lineage.all_columns
            found.has_used_columns = not found.complete and lineage.status == "traced"
        else:
            found.complete = False
            found.documented = [
                self._rules.stored(column.name, bool(column.quote))
                for column in node.public_columns.values()
                if "." not in column.name
            ]
            if (used := (self._facts.used_columns or {}).get(node.unique_id)) is not None:
                names = {name.lower(): name for name in [*found.documented, *used]}
                found.columns, found.documented = [(name, "") for name in names.values()], []
                found.has_used_columns = bool(names)
        return found


def _doubt(node: Node, compiled: Compiled, inputs: Iterable[Input]) -> str | None:
    if compiled.guessed:
        return phrase("queried_missing_relation")
    if node.materialized == "incremental" and compiled.other_sql is None:
        # dbt's artifacts hold one render. That matters if the other branch names a column that this does not.
        branches = " ".join(node.incremental_branches)
        unseen = words_of(branches) - words_of(compiled.sql)
        if any(name.lower() in unseen for table in inputs for name, _ in table.columns):
            return phrase("one_form_known")
    return None


def words_of(sql: str) -> set[str]:
    """Return the words of the SQL in lower case. On ASCII, `translate` is faster than a regex."""
    text = sql.lower()
    return set(text.translate(_ONLY_WORDS).split() if text.isascii() else _WORD.findall(text))


def last_word(name: str) -> str:
    return "".join(_WORD.findall(name.lower())[-1:])


def _names(node: Node) -> list[Name]:
    if node.is_ephemeral:
        return [("", "", EPHEMERAL_PREFIX + name) for name in dict.fromkeys([node.alias, node.name]) if name]
    names = [(node.database or "", node.schema, node.alias or node.name)]
    if deferred := node.details.defer_relation:
        names.append((deferred.get("database") or "", deferred["schema"], deferred["alias"]))
    return names


def external_location(node: Node) -> str | None:
    is_external = node.resource_type == "source" and any(mark in (node.relation_name or "") for mark in "'(")
    return node.relation_name if is_external else None


def _top_level_columns(table: Table) -> Columns:
    """Return the table's columns without the entries that BigQuery lists for nested fields."""
    columns = [(each.name, each.type if _is_nested_type(each.type) else "") for each in table.columns]
    if fields := tuple(f"{name}." for name, nested_type in columns if nested_type and "." not in name):
        return [column for column in columns if not column[0].startswith(fields)]
    return columns


def _row_keys(node: Node) -> list[str]:
    if node.materialized not in ("incremental", "snapshot"):
        return []
    if node.config.check_cols == "all":
        return ["*"]
    return _config_words(node.config.unique_key, node.config.check_cols, node.config.updated_at)


def _all_sql(compiled: Compiled) -> str:
    return " ".join([compiled.own_sql or compiled.sql, compiled.other_sql or "", *compiled.queries])


def _config_words(*configs: Names) -> list[str]:
    """Return the words in these configs, each of which may be a column, a list or an expression."""
    return [word.lower() for config in configs for word in _WORD.findall(str(config or ""))]


def _snapshot_columns(node: Node) -> dict[str, list[str]]:
    if node.resource_type != "snapshot":
        return {}
    key, time = _config_words(node.config.unique_key), _config_words(node.config.updated_at)
    added = {"dbt_scd_id": key + time, "dbt_updated_at": time, "dbt_valid_from": time, "dbt_valid_to": time}
    if node.config.hard_deletes == "new_record":
        added["dbt_is_deleted"] = []
    renamed = node.config.snapshot_meta_column_names
    return {renamed.get(name) or name: words for name, words in added.items()}
