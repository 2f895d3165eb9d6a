"""The fields that only one resource type has, under dbt's names."""

from collections.abc import Mapping, Sequence
from typing import Literal, NotRequired, TypedDict

from sitegen.manifest.typed_mapping import JsonObject, Key, TypedMapping

# In `environment_keys`, each item of these has its number. The items of any other list share its path.
NUMBERED_LISTS = ("details.entities", "details.dimensions", "details.measures")


class Fixture(TypedDict):
    """Rows that a unit test gives to its model, or expects from it."""

    rows: list[JsonObject] | str | None  # text where the format is `sql`
    format: Literal["dict", "csv", "sql"]
    fixture: str | None  # the name of the file that held the rows
    input: NotRequired[str]  # in `given`: the call that the rows replace, such as `ref('orders')`


class NodeDetails(TypedMapping):
    """The fields that sitegen reads. Any others from dbt's manifest are ordinary keys."""

    __slots__ = ()

    # Models
    primary_key = Key[Sequence[str]](())
    time_spine = Key[JsonObject | None](None)
    defer_relation = Key[JsonObject | None](None)  # where dbt's --defer found the relation
    docs = Key[JsonObject]({})  # dbt writes it here as well as in the config
    functions = Key[Sequence[Sequence[str]]](())  # the arguments of each `function()` call

    # Functions
    arguments = Key[Sequence[JsonObject]](())
    returns = Key[JsonObject]({})
    overloads = Key[Sequence[JsonObject]](())

    # Seeds
    root_path = Key[str]("")  # the package's folder

    # Sources
    quoting = Key[Mapping[str, bool | None]]({})
    source_meta = Key[JsonObject]({})

    # `on-run-start` and `on-run-end` hooks
    index = Key[int](0)

    # Generic tests
    file_key_name = Key[str]("")  # the YAML entry that lists the test: `models.orders`, `sources.shop`

    # Unit tests
    model = Key[str]("")
    given = Key[Sequence[Fixture]](())
    expect = Key[Fixture](Fixture(rows=None, format="dict", fixture=None))
    overrides = Key[Mapping[str, JsonObject]]({})  # under `macros`, `vars` and `env_vars`

    # Semantic models
    entities = Key[Sequence[JsonObject]](())
    dimensions = Key[Sequence[JsonObject]](())
    measures = Key[Sequence[JsonObject]](())
    node_relation = Key[JsonObject | None](None)
    defaults = Key[JsonObject]({})
    primary_entity = Key[str]("")

    # Metrics, saved queries and exposures
    type_params = Key[JsonObject]({})
    filter = Key[JsonObject]({})
    time_granularity = Key[str]("")
    query_params = Key[JsonObject]({})
    metrics = Key[Sequence[Sequence[str]]](())  # the arguments of each `metric()` call
