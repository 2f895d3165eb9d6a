"""`adapter` and `api.Relation`. While parsing, methods that need the database return an empty value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from types import SimpleNamespace
from typing import Any, Concatenate, ParamSpec, TypeVar

from sitegen.errors import SitegenError
from sitegen.manifest.config import as_list
from sitegen.manifest.nodes import Node
from sitegen.sqltext import may_pivot
from sitegen.templating import lookups, statements
from sitegen.templating.assumed_type import AssumedType
from sitegen.templating.command import guarded_flags
from sitegen.templating.context import BoundMacro, Context
from sitegen.templating.guarded import Guarded
from sitegen.templating.macros import BUILT_IN_PACKAGE
from sitegen.templating.runtime import InferredColumns, copied
from sitegen.warehouse.column import Column
from sitegen.warehouse.relation import CTE_PREFIX, Relation

UNKNOWN_TYPE = "unknown"  # it stands in the SQL wherever a macro writes such a column's type
P = ParamSpec("P")
R = TypeVar("R")
Method = Callable[Concatenate["Adapter", P], R]


def while_running(empty: Callable[[], object] = lambda: None) -> Callable[[Method[P, R]], Method[P, R]]:
    """Decorate a method that needs the database. While parsing, it returns `empty()` and does nothing."""

    def decorate(method: Method[P, R]) -> Method[P, R]:
        @wraps(method)
        def call(self: "Adapter", /, *args: P.args, **kwargs: P.kwargs) -> Any:
            return empty() if self._context.is_parsing else method(self, *args, **kwargs)

        return call

    return decorate


def _guarded_vars(context: Context, variables: Mapping[str, object]) -> Guarded:
    public = variables.keys() - context.invocation.private_vars
    return Guarded(copied(variables), public, context.note_private)


class RelationMaker:
    Table, View, CTE, MaterializedView, External = "table", "view", "cte", "materialized_view", "external"

    def __init__(self, context: Context) -> None:
        self._warehouse = context.warehouse

    def create(
        self,
        database: str | None = None,
        schema: str | None = None,
        identifier: str | None = None,
        type: str | None = None,
        quote_policy: object = None,
        include_policy: object = None,
    ) -> Relation:
        relation = self._warehouse.relation(database or None, schema or None, identifier or None, type)
        return relation.incorporate(quote_policy=quote_policy, include_policy=include_policy)

    def create_from(
        self, quoting: object, relation_config: Mapping[str, Any], type: str | None = None
    ) -> Relation:
        name = relation_config.get("identifier") or relation_config["alias"]
        return self.create(relation_config["database"], relation_config["schema"], name, type)

    def add_ephemeral_prefix(self, name: str) -> str:
        return CTE_PREFIX + name

    def scd_args(self, primary_key: object, updated_at: str) -> list[str]:
        return [*as_list(primary_key), updated_at]


class Adapter:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._warehouse = context.warehouse
        self._dispatched: dict[tuple[str, str | None], BoundMacro] = {}
        self.Relation = RelationMaker(context)
        self.Column = context.warehouse.column_class
        extras = context.warehouse.adapter_methods(lambda: None if context.is_parsing else context.session)
        for name, method in extras.items():
            setattr(self, name, self._with_private_text(method))

    def _with_private_text(self, method: Callable[..., object]) -> Callable[..., object]:
        """Wrap a warehouse's own method. Text that it returns may be a path or a host from the profile."""

        def call(*args: object, **kwargs: object) -> object:
            value = method(*args, **kwargs)
            self._context.record.read_environment |= isinstance(value, str)
            return value

        return call

    def type(self) -> str:
        return self._warehouse.type

    def quote(self, identifier: str) -> str:
        return self._warehouse.quote(identifier)

    def quote_as_configured(self, identifier: str, quote_key: str) -> str:
        return self.quote(identifier) if getattr(self._warehouse.quoting, quote_key, False) else identifier

    def quote_seed_column(self, column: str, quote_config: bool | None) -> str:
        quoted = self._warehouse.quotes_seed_columns if quote_config is None else quote_config
        return self.quote(column) if quoted else column

    @property
    def behavior(self) -> object:
        return _Behavior(self._warehouse.flags)

    @property
    def config(self) -> SimpleNamespace:
        invocation = self._context.invocation
        invocation.note_flags_read()
        variables = invocation.vars_by_package[invocation.project_name]
        return SimpleNamespace(
            project_name=invocation.project_name,
            profile_name=invocation.target["profile_name"],
            target_name=invocation.target["name"],
            quoting=self._warehouse.quoting._asdict(),
            dependencies={
                name: {"version": version} for name, version in invocation.package_versions.items()
            },
            args=guarded_flags(invocation.flags, self._context.note_private),
            cli_vars=_guarded_vars(self._context, invocation.flags.vars),
            vars=SimpleNamespace(to_dict=lambda: _guarded_vars(self._context, variables)),
        )

    def dispatch(self, macro_name: str, macro_namespace: str | None = None) -> BoundMacro:
        if (key := (macro_name, macro_namespace)) not in self._dispatched:
            self._dispatched[key] = self._implementation(*key)
        return self._dispatched[key]

    def _implementation(self, macro_name: str, macro_namespace: str | None) -> BoundMacro:
        context, library = self._context, self._context.invocation.macros
        names = [prefix + macro_name for prefix in library.prefixes]
        if macro_namespace in (*library.packages, BUILT_IN_PACKAGE):
            for package in library.search_order(macro_namespace):
                if macro := library.implementation(macro_name, package):
                    return context.bind(macro)
                if package == BUILT_IN_PACKAGE and (built_in := context.built_in(names[0])):
                    return built_in
        else:
            test = context.node.test_metadata  # a package's generic test also sees that package's macros
            packages = [
                context.node.package_name,
                *filter(library.packages.__contains__, [test and test.namespace]),
            ]
            own = (library.visible(name, package) for name in names for package in packages if package)
            if macro := next(filter(None, own), None):
                return context.bind(macro)
            if built_in := context.built_in(names[0]):
                return built_in
        where = f" in '{macro_namespace}'" if macro_namespace else ""
        raise SitegenError(f"Dispatch found neither {' nor '.join(names)}{where}.")

    @while_running(lambda: (statements.Response(), None))
    def execute(
        self, sql: str, auto_begin: bool = False, fetch: bool = False, limit: int | None = None
    ) -> Any:
        result = statements.send(self._context, sql, auto_begin, fetch)
        return result.response, result.table.limit(limit) if limit else result.table

    @while_running()
    def add_query(self, /, sql: str, auto_begin: bool = True, bindings: object = None, **_: object) -> None:
        statements.send(self._context, sql, auto_begin, False, bindings)

    @while_running(str)
    def commit(self) -> str:
        self._context.session.commit()
        return ""

    @while_running()
    def get_relation(self, database: str | None, schema: str, identifier: str) -> Relation | None:
        runtime = self._context.runtime
        wanted = self._warehouse.relation(database or self._warehouse.database, schema, identifier)
        found = lookups.find_relation(self._context, wanted) if schema and identifier else None
        if found is None and (node := self._other_node_at(wanted)) and self._inferred(node):
            kind = node.materialized if node.materialized in ("view", "materialized_view") else "table"
            if node.resource_type == "source":
                kind = AssumedType(lambda: self._record_missing(wanted))
            return replace(runtime.relation_of(node), type=kind)
        if found is None:
            self._record_missing(wanted)
        return found

    def already_exists(self, schema: str, name: str) -> bool:
        return self.get_relation(None, schema, name) is not None

    def get_columns_in_table(self, schema: str, identifier: str) -> Any:
        return self.get_columns_in_relation(
            self._warehouse.relation(self._warehouse.database, schema, identifier)
        )

    def convert_type(self, agate_table: Any, col_idx: int) -> str:
        kind = statements.kind_of(agate_table.columns[col_idx].values())
        return self._warehouse.seed_types.get(kind, kind)

    def get_binding_char(self) -> str:
        return self._warehouse.expressions.get_binding_char()

    @while_running(list)
    def list_relations(self, database: str | None, schema: str) -> list[Relation]:
        return self.list_relations_without_caching(self._warehouse.relation(database, schema))

    @while_running(list)
    def list_relations_without_caching(self, schema_relation: Relation) -> list[Relation]:
        self._context.record.read_rows = True  # the project may know nothing of these
        return self._warehouse.list_relations(self._context.session, schema_relation)

    @while_running(list)
    def list_schemas(self, database: str | None) -> list[str]:
        self._context.record.read_rows = True
        return self._schemas(database)

    def _schemas(self, database: str | None) -> list[str]:
        name = database and database.strip(self.quote(""))
        return self._warehouse.list_schemas(self._context.session, self._warehouse.relation(name))

    @while_running(bool)
    def check_schema_exists(self, database: str | None, schema: str) -> bool:
        return schema.lower() in map(str.lower, self._schemas(database))

    @while_running(list)
    def get_columns_in_relation(self, relation: Relation) -> Any:
        if not isinstance(relation, Relation):
            raise SitegenError(f"`get_columns_in_relation` needs a relation, but got '{relation}'.")
        library, name = self._context.invocation.macros, "get_columns_in_relation"
        if macro := library.packages[library.root].get(name):
            return self._context.bind(macro)(relation)
        if library.override_of_built_in(name):
            return self._context.resolve(BUILT_IN_PACKAGE)[name](relation)
        return self._stored_columns(relation)

    @while_running(list)
    def _stored_columns(self, relation: Relation) -> list[Column]:
        statements.check_may_introspect(self._context)
        self._context.record.listed_columns = True
        columns = [] if relation.is_cte else lookups.columns_of(self._context, relation)
        if not columns and not relation.is_cte and (node := self._other_node_at(relation)):
            columns = self._inferred_columns(node)
        if not columns:
            self._record_missing(relation)
        return self._noting_enums(columns)

    @while_running(list)
    def get_column_schema_from_query(self, sql: str) -> list[Column]:
        self._context.record.read_rows |= may_pivot(sql)
        self._context.record.queries.append(str(sql))
        return self._noting_enums(self._warehouse.query_columns(self._context.session, sql))

    def _noting_enums(self, columns: list[Column]) -> list[Column]:
        """An enum's type spells its values, which may come from rows."""
        self._context.record.read_rows |= any("'" in column.dtype for column in columns)
        return columns

    def get_missing_columns(self, from_relation: Relation, to_relation: Relation) -> list[Column]:
        present = {column.name for column in self.get_columns_in_relation(to_relation)}
        return [
            column for column in self.get_columns_in_relation(from_relation) if column.name not in present
        ]

    @while_running()
    def expand_target_column_types(self, from_relation: Relation, to_relation: Relation) -> None:
        wider = {column.name: column for column in self.get_columns_in_relation(from_relation)}
        for column in self.get_columns_in_relation(to_relation):
            if column.name in wider and column.can_expand_to(wider[column.name]):
                self._context.call(
                    "alter_column_type", to_relation, column.name, wider[column.name].exact_type
                )

    @while_running(str)
    def create_schema(self, relation: Relation) -> str:
        self._context.call("create_schema", relation.without_identifier())
        return ""

    @while_running(str)
    def drop_schema(self, relation: Relation) -> str:
        self._context.call("drop_schema", relation.without_identifier())
        self._context.runtime.database.forget_all()
        return ""

    @while_running(str)
    def drop_relation(self, relation: Relation) -> str:
        if relation.type is None:
            raise SitegenError(f"{relation} cannot be dropped, because its type is not known.")
        self._context.call("drop_relation", relation)
        return self.cache_dropped(relation)

    @while_running(str)
    def truncate_relation(self, relation: Relation) -> str:
        self._context.call("truncate_relation", relation)
        return ""

    @while_running(str)
    def rename_relation(self, from_relation: Relation, to_relation: Relation) -> str:
        self._context.call("rename_relation", from_relation, to_relation)
        self.cache_dropped(from_relation)
        return self.cache_added(to_relation.incorporate(type=from_relation.type))

    @while_running(str)
    def cache_added(self, relation: Relation) -> str:
        self._context.runtime.database.record(relation)
        return ""

    @while_running(str)
    def cache_dropped(self, relation: Relation) -> str:
        self._context.runtime.database.forget(relation)
        return ""

    def get_incremental_strategy_macro(self, model_context: object, strategy: str) -> Any:
        name = f"get_incremental_{strategy.replace('+', '_')}_sql"
        known = ("default", *self._warehouse.incremental_strategies)
        if strategy not in known and not self._context.is_overridden(name):
            choices = ", ".join(known[1:])
            raise SitegenError(f"{self.type()} has no incremental strategy '{strategy}'. It has {choices}.")
        return self._context.resolve(name)

    def valid_incremental_strategies(self) -> Sequence[str]:
        return self._warehouse.incremental_strategies

    def get_hard_deletes_behavior(self, config: Any) -> str:
        return config.get("hard_deletes") or (
            "invalidate" if config.get("invalidate_hard_deletes") else "ignore"
        )

    def _other_node_at(self, relation: Relation) -> Node | None:
        node = self._context.runtime.node_at(relation)
        return node if node and node.unique_id != self._context.node.unique_id else None

    def _inferred(self, node: Node) -> InferredColumns | None:
        self._context.invocation.mark_uncacheable()
        if found := self._context.runtime.infer(node):
            self._context.record.inferred = self._context.record.inferred or "all"
        return found

    def _inferred_columns(self, node: Node) -> list[Column]:
        if (found := self._inferred(node)) and not found.is_complete:
            self._context.record.inferred = "some"
        described = found.columns if found else []
        return [self.Column.from_description(each.name, each.type or UNKNOWN_TYPE) for each in described]

    def _record_missing(self, relation: Relation) -> None:
        """Record that the SQL may be wrong, because the template inspected a missing relation."""
        own = self._warehouse.relation_of(self._context.node)
        if self._warehouse.stored_name(relation) != self._warehouse.stored_name(own):
            self._context.record.guessed = "it was compiled while a relation that it inspects did not exist"


class _Behavior:
    """`adapter.behavior.some_flag`, with or without `.no_warn`."""

    def __init__(self, flags: Mapping[str, object]) -> None:
        self._flags = flags

    def __getitem__(self, name: str) -> dict[str, bool]:
        return {"no_warn": True} if self._flags.get(name) else {}
