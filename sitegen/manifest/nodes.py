"""Nodes, macros and the Manifest. Field names are dbt's, except those marked "ours", which sitegen adds."""

import re
from typing import TYPE_CHECKING, Literal, get_args

from msgspec import Struct, field

from sitegen.manifest.config import NodeConfig
from sitegen.manifest.details import NodeDetails
from sitegen.manifest.faults import PLACE, Fault
from sitegen.manifest.typed_mapping import JsonObject

ResourceType = Literal[
    "source",
    "exposure",
    "metric",
    "semantic_model",
    "saved_query",
    "unit_test",
    "model",
    "seed",
    "snapshot",
    "test",
    "analysis",
    "operation",
    "function",
]
RESOURCE_TYPES: tuple[ResourceType, ...] = get_args(ResourceType)
TESTS: frozenset[ResourceType] = frozenset({"test", "unit_test"})
REFABLE: frozenset[ResourceType] = frozenset({"model", "seed", "snapshot"})
RELATIONS: frozenset[ResourceType] = frozenset({*REFABLE, "source"})
_INCREMENTAL_BRANCH = re.compile(r"is_incremental\(\)[^%]*%\}(.*?)\{%-?\s*endif", re.DOTALL)

# mypy checks our code against the exact types, while msgspec decodes the looser ones. So a manifest from
# another version of dbt still opens if it has a resource type that is not listed above.
if TYPE_CHECKING:
    _ResourceType = ResourceType
    _Config = NodeConfig
    _Details = NodeDetails
else:
    _ResourceType, _Config, _Details = str, JsonObject, JsonObject


class DeclaredColumn(Struct, kw_only=True, gc=False):
    """A column as YAML describes it. The relation may not have it."""

    name: str
    description: str = ""
    data_type: str | None = None
    meta: JsonObject = {}
    tags: list[str] = []
    constraints: list[JsonObject] = []
    quote: bool | None = None
    policy_tags: list[str] = []  # BigQuery's column-level security
    other_properties: JsonObject = {}  # ours: keys unknown to dbt, which it still shows to macros
    line: int = 0  # ours: in the node's YAML file; 0 when unknown


class DependsOn(Struct, gc=False):
    nodes: list[str] = []
    macros: list[str] = []


class Ref(Struct, frozen=True, gc=False):
    name: str
    package: str | None = None
    version: str | int | float | None = None


class GenericTest(Struct, gc=False):
    """`unique` on a column is name="unique", kwargs={"column_name": ..., "model": ...}."""

    name: str
    kwargs: JsonObject = {}
    namespace: str | None = None


class Node(Struct, kw_only=True, gc=False, omit_defaults=True):
    """Anything in the DAG. Fields that its resource type lacks keep their defaults."""

    unique_id: str
    resource_type: _ResourceType
    name: str
    package_name: str
    path: str = ""
    original_file_path: str = ""  # relative to the package's root
    patch_path: str | None = None  # `package://models/schema.yml`
    fqn: list[str] = []
    description: str = ""
    meta: JsonObject = {}
    tags: list[str] = []
    group: str | None = None
    config: _Config = field(default_factory=NodeConfig)
    unrendered_config: JsonObject = {}
    depends_on: DependsOn = field(default_factory=DependsOn)
    refs: list[Ref] = []
    sources: list[list[str]] = []

    # Relations. A source's identifier is its alias.
    database: str | None = None
    schema: str = ""
    alias: str = ""
    relation_name: str | None = None
    columns: dict[str, DeclaredColumn] = {}

    # Code
    language: str = "sql"
    raw_code: str = ""
    checksum: str = ""

    # Models
    access: str = "protected"
    constraints: list[JsonObject] = []
    version: str | int | float | None = None
    latest_version: str | int | float | None = None
    deprecation_date: str | None = None

    # Data tests; `attached_node` also for unit tests and tests on sources
    test_metadata: GenericTest | None = None
    column_name: str | None = None
    attached_node: str | None = None

    # Sources. `freshness` is {"warn_after": {"count": 1, "period": "day"}, "error_after": ..., "filter": ...}
    source_name: str = ""
    source_description: str = ""
    loader: str = ""
    loaded_at_field: str | None = None
    loaded_at_query: str | None = None
    freshness: JsonObject | None = None

    # Exposures and metrics
    type: str | None = None
    label: str | None = None
    owner: JsonObject = {}
    url: str | None = None
    maturity: str | None = None

    # Ours
    details: _Details = field(default_factory=NodeDetails)
    line: int = 0  # where `original_file_path` declares the node; 0 when unknown
    patch_line: int = 0  # where `patch_path` describes it
    pointer_alias: str = ""  # of the view that `latest_version_pointer` keeps on this model
    fault: Fault | None = None  # why it can be described but not built
    fingerprint: str = ""  # changes when the code, config or a macro it reaches does
    # Fields whose value came from `env_var`, `--vars` or the profile: "description", "config.where".
    environment_keys: list[str] = []
    read_private: bool = False  # its code or hooks read such a value, which `fingerprint` may cover

    def __post_init__(self) -> None:
        """Give decoded dicts their typed attributes."""
        if not isinstance(self.config, NodeConfig):
            self.config = NodeConfig(self.config)
        if not isinstance(self.details, NodeDetails):
            self.details = NodeDetails(self.details)

    @property
    def materialized(self) -> str:
        return self.config.materialized

    @property
    def is_ephemeral(self) -> bool:
        return self.materialized == "ephemeral"

    @property
    def has_relation(self) -> bool:
        return self.resource_type in RELATIONS and not self.is_ephemeral

    @property
    def is_stored(self) -> bool:
        """Whether the warehouse holds it, for other nodes' SQL to read."""
        return self.has_relation or self.resource_type == "function"

    @property
    def is_view(self) -> bool:
        """Whether it keeps no rows and reads its inputs whenever it is used, as a function does too."""
        return self.materialized in ("view", "function")

    @property
    def is_template(self) -> bool:
        """Whether its code is Jinja. A function's is in every language."""
        return self.language == "sql" or self.resource_type == "function"

    @property
    def incremental_branches(self) -> list[str]:
        """The text of each `{% if is_incremental() %}` in its own code."""
        return _INCREMENTAL_BRANCH.findall(self.raw_code)

    @property
    def has_known_place(self) -> bool:
        """False if the name of its relation is a stand-in."""
        return not (self.fault and PLACE in self.fault.unknown)

    @property
    def is_outside(self) -> bool:
        """Whether it is another project's model, of which only the name is known."""
        return self.fault is not None and self.fault.kind == "outside"

    @property
    def is_hidden(self) -> bool:
        """Whether the config has `docs: {show: false}`."""
        return self.config.docs.get("show") is False

    @property
    def all_constraints(self) -> list[JsonObject]:
        return [*self.constraints, *(each for column in self.columns.values() for each in column.constraints)]

    @property
    def public_columns(self) -> dict[str, DeclaredColumn]:
        """The declared columns, except those whose names came from the environment."""
        hidden = self.environment_keys
        return {key: column for key, column in self.columns.items() if f"columns.{key}.name" not in hidden}

    @property
    def display_name(self) -> str:
        """What a user types to name the node: `orders`, `orders.v2`, `shop.payments`."""
        if self.resource_type == "source":
            return f"{self.source_name}.{self.name}"
        if self.resource_type == "model" and self.version is not None:
            return f"{self.name}.v{self.version}"
        return self.name

    @property
    def properties_path(self) -> str:
        """The YAML file that describes the node, or else the node's own file."""
        return self.patch_path.partition("://")[2] if self.patch_path else self.original_file_path


class Macro(Struct, kw_only=True, gc=False):
    unique_id: str
    name: str
    package_name: str
    original_file_path: str = ""
    macro_sql: str = ""
    description: str = ""
    meta: JsonObject = {}
    docs: JsonObject = {}
    arguments: list[JsonObject] = []
    patch_path: str | None = None
    depends_on: DependsOn = field(default_factory=DependsOn)
    line: int = 0  # ours


class Doc(Struct, kw_only=True, gc=False):
    unique_id: str
    name: str
    package_name: str
    original_file_path: str = ""
    block_contents: str = ""
    line: int = 0  # ours


class Group(Struct, kw_only=True, gc=False):
    unique_id: str
    name: str
    package_name: str
    original_file_path: str = ""
    description: str | None = None
    owner: JsonObject = {}


class Manifest(Struct, kw_only=True):
    project_name: str
    adapter_type: str
    nodes: dict[str, Node] = {}  # every enabled node of every type, by unique id
    disabled: list[Node] = []
    faults: list[Fault] = []  # ours: every error that a parse for describing went on past
    macros: dict[str, Macro] = {}
    docs: dict[str, Doc] = {}
    groups: dict[str, Group] = {}
    selectors: dict[str, JsonObject] = {}  # the entries of selectors.yml, by name
    written_vars: str = ""  # ours: the `vars` of every dbt_project.yml, as text
    vars: dict[str, str] = {}  # ours: the same by name. Not known of dbt's artifacts.

    def of_type(self, *resource_types: ResourceType) -> list[Node]:
        return [node for node in self.nodes.values() if node.resource_type in resource_types]

    def hide_semantics_of_hidden_models(self) -> None:
        """One with no measures was made from its model's YAML, so it repeats that model's descriptions."""
        for node in self.of_type("semantic_model"):
            models = filter(None, map(self.nodes.get, node.depends_on.nodes))
            if not node.details.measures and any(model.is_hidden for model in models):
                node.config = node.config | {"docs": {"show": False}}

    def macros_reached(self, macro_ids: list[str]) -> set[str]:
        """Return these macros and all that they call, directly or not."""
        reached: set[str] = set()
        waiting = list(macro_ids)
        while waiting:
            macro_id = waiting.pop()
            if macro_id not in reached and macro_id in self.macros:
                reached.add(macro_id)
                waiting += self.macros[macro_id].depends_on.macros
        return reached


def version_order(version: object) -> tuple[float, str]:
    """A sort key for model versions: numbers in numeric order, then names."""
    label = str(version)
    return (float(label), "") if label.replace(".", "", 1).isdecimal() else (float("inf"), label)
