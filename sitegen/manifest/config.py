"""A node's config, after all its layers have been merged."""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypedDict

from sitegen.manifest.typed_mapping import JsonObject, Key, TypedMapping

Names = str | Sequence[str] | None  # one or several


def as_list(value: object) -> list[str]:
    """The names in a config that takes one name or several."""
    if not value:
        return []
    return [str(item) for item in value] if isinstance(value, list | tuple) else [str(value)]


class Hook(TypedDict):
    sql: str
    transaction: bool  # whether it runs inside the node's transaction
    index: NotRequired[int | None]


class NodeConfig(TypedMapping):
    """The configs that sitegen reads. Custom configs and a warehouse's own are ordinary keys.

    Nested values are shared between nodes: replace them, and never change them in place.
    """

    __slots__ = ()

    enabled = Key[bool](True)
    materialized = Key[str]("")
    database = Key[str | None](None)
    schema = Key[str | None](None)
    alias = Key[str | None](None)
    quoting = Key[Mapping[str, bool | None]]({})
    meta = Key[JsonObject]({})
    tags = Key[Sequence[str]](())
    group = Key[str | None](None)
    docs = Key[JsonObject]({})
    sql_header = Key[str | None](None)
    event_time = Key[str | None](None)

    # Models
    access = Key[str]("protected")
    contract = Key[JsonObject]({})
    persist_docs = Key[JsonObject]({})
    grants = Key[Mapping[str, Names]]({})
    indexes = Key[object](None)
    on_error = Key[str | None](None)  # "continue" lets its children run after it fails
    latest_version_pointer = Key[JsonObject]({})
    full_refresh = Key[bool | None](None)  # None leaves it to --full-refresh

    # Incremental models
    incremental_strategy = Key[str | None](None)
    unique_key = Key[Names](None)
    on_schema_change = Key[str]("ignore")
    incremental_predicates = Key[Names](None)
    predicates = Key[Names](None)  # the older name of `incremental_predicates`
    merge_update_columns = Key[Names](None)
    merge_exclude_columns = Key[Names](None)
    merge_on_using_columns = Key[Names](None)
    merge_update_condition = Key[Names](None)
    merge_insert_condition = Key[Names](None)
    merge_update_set_expressions = Key[Mapping[str, str]]({})
    merge_clauses = Key[Mapping[str, object]]({})

    # Microbatch models
    batch_size = Key[str]("")
    begin = Key[str | None](None)
    lookback = Key[int | str](1)

    # External models and table functions
    location = Key[str | None](None)
    options = Key[JsonObject]({})
    parameters = Key[Names](None)

    # Functions
    volatility = Key[str]("")
    runtime_version = Key[str | float]("")
    entry_point = Key[str]("")
    packages = Key[Sequence[str]](())

    # Seeds
    delimiter = Key[str](",")
    column_types = Key[Mapping[str, str]]({})
    quote_columns = Key[bool | None](None)

    # Snapshots
    strategy = Key[str]("")
    updated_at = Key[str]("")
    check_cols = Key[Names](None)  # or "all"
    hard_deletes = Key[str | None](None)
    invalidate_hard_deletes = Key[bool | None](None)
    dbt_valid_to_current = Key[str | None](None)
    snapshot_meta_column_names = Key[Mapping[str, str | None]]({})

    # Data tests
    severity = Key[str]("ERROR")  # in either case
    where = Key[str | None](None)
    limit = Key[int | None](None)
    fail_calc = Key[str]("count(*)")
    warn_if = Key[str]("!= 0")
    error_if = Key[str]("!= 0")
    store_failures = Key[bool | None](None)  # None leaves it to --store-failures
    store_failures_as = Key[str | None](None)

    # Sources
    external_location = Key[str | None](None)

    @property
    def pre_hooks(self) -> list[Hook]:
        return self._hooks("pre-hook")

    @property
    def post_hooks(self) -> list[Hook]:
        return self._hooks("post-hook")

    @property
    def function_type(self) -> str:
        return str(self.get("type") or "scalar")

    @property
    def enforces_contract(self) -> bool:
        return bool(self.contract.get("enforced"))

    def _hooks(self, key: str) -> list[Hook]:
        """A manifest that dbt wrote may hold a single hook, or bare SQL, in place of a list of mappings."""
        given = self.get(key) or []
        hooks: list[Hook | str] = given if isinstance(given, list) else [given]
        return [hook if isinstance(hook, dict) else Hook(sql=hook, transaction=True) for hook in hooks]
