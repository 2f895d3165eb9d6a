"""The steps that every kind of node goes through: a first render, its config, and its relation's name."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from sitegen.errors import SitegenError
from sitegen.manifest.dbt_shapes import node_json
from sitegen.manifest.faults import ANY_KEY, PARENTS, KeyPath
from sitegen.manifest.nodes import Node, ResourceType
from sitegen.project.gaps import Gap, gaps_in
from sitegen.project.nodes import configs, python_models
from sitegen.project.nodes.configs import Config
from sitegen.project.nodes.properties import PropertiesEntry
from sitegen.project.nodes.written_calls import add_written_calls
from sitegen.project.settings.package import Package
from sitegen.project.settings.project import Project
from sitegen.templating.built_ins import naming
from sitegen.templating.context import Context, RenderRecord
from sitegen.templating.invocation import Invocation
from sitegen.templating.node_code import evaluate, locate, render_code
from sitegen.templating.runtime import copied
from sitegen.templating.settings import from_environment, missing_var

_NAMERS: Mapping[str, Callable[..., str | None]] = {
    "database": naming.generate_database_name,
    "schema": naming.generate_schema_name,
    "alias": naming.generate_alias_name,
}


def declared_node(kind: ResourceType, described: PropertiesEntry, *names: str) -> Node:
    """Make a node that exists only in YAML. Its id ends with `names`, by default the entry's name."""
    file, package, entry = described.file, described.package, described.entry
    names = names or (entry.text("name"),)
    return Node(
        unique_id=".".join([kind, package.name, *names]),
        resource_type=kind,
        name=str(names[-1]),
        package_name=package.name,
        path=file.inner_path,
        original_file_path=file.path,
        fqn=[package.name, *file.folders, *map(str, names)],
        description=described.description(),
        line=entry.line,
    )


class NodeBuilder:
    def __init__(self, project: Project, invocation: Invocation, strict: bool) -> None:
        self.strict = strict
        self.project = project
        self.invocation = invocation
        self.warehouse = project.warehouse
        self.packages = project.packages_by_name
        self.vars_read: dict[str, dict[str, object]] = {}  # by node id
        self.gaps: list[Gap] = []  # what could not be read of the node in hand
        self.has_marked = False  # whether any config value was marked as coming from `env_var`

    def context(self, node: Node) -> Context:
        return Context(self.invocation, node)

    def configure(self, node: Node, described: Sequence[Config] = (), calls: Sequence[Config] = ()) -> None:
        """Merge the config. Later wins: the package's dbt_project.yml, YAML, `config()`, the root's."""
        kind, package, root = node.resource_type, self.packages[node.package_name], self.project.own

        def layers(project: Package, rendered: bool) -> Iterator[Config]:
            return configs.folder_layers(project, kind, node.fqn, rendered)

        above, aliases = [] if package is root else [root], self.warehouse.config_aliases
        overrides = [layer for each in above for layer in layers(each, True)]
        try:
            given = [*layers(package, True), *described, *calls, *overrides]
            node.config = configs.merge_layers(kind, given, aliases)
        except configs.InvalidConfig as error:
            places = [(package.prefix + node.properties_path, layer) for layer in described]
            places += [(each.settings.path, each.settings.values) for each in (package, root)]
            for path, settings in places:
                if line := error.line_in(settings):
                    raise error.at(path, line) from None
            raise
        node.unrendered_config = configs.unrendered_config(
            [*layers(package, False), *described], calls, aliases
        )
        for each in above:
            node.unrendered_config |= configs.unrendered_config(layers(each, False), (), aliases)
        if kind == "test":
            configs.reconcile_store_failures(node.config)
        node.tags = list(dict.fromkeys([*node.tags, *node.config.tags]))
        node.meta = node.config.meta
        node.group = node.config.group

    def build(self, node: Node, described: Sequence[Config] = (), last: Sequence[Config] = ()) -> Node:
        """Render the node's code to learn what it depends on and how it configures itself."""
        node.database, node.schema, node.alias = self.warehouse.database, self.warehouse.schema, node.name
        node.config = configs.DEFAULTS[node.resource_type]
        context = self.context(node)
        try:
            if node.is_template:
                render_code(context)
            else:
                python_models.read_calls(node, context.record)
        except SitegenError as error:
            unknown = add_written_calls(node, context.record, self.invocation.macros)
            self.gaps.append(Gap(error, unknown, is_in_code=True))
        if context.record.unset_vars and context.record.configs:
            self._doubt_private_configs(context)
        calls = context.record.configs
        if context.record.read_environment and calls:
            self.has_marked = True
            calls = [_mark_unwritten(call, node.raw_code) for call in calls]
        if not node.is_template:
            calls = [{"materialized": "table"}, *calls] if self._is_view(node, described) else calls
        self._configure_validly(context, described, [*calls, *last])
        self._name_relation(node)
        self._read_dependencies(context)
        return node

    def folder_gaps(self, node: Node) -> Iterator[Gap]:
        """The configs of dbt_project.yml that apply to the node, and could not be rendered."""
        for package in (self.packages[node.package_name], self.project.own):
            if package.with_gaps:
                whole = replace(package, settings=package.with_gaps)
                for layer in configs.folder_layers(whole, node.resource_type, node.fqn):
                    for gap in gaps_in(layer):
                        is_folder = gap.unknown[0][0] in node.fqn
                        yield gap._replace(unknown=(ANY_KEY,)) if is_folder else gap

    def depend_on(self, context: Context, expressions: Iterable[str]) -> None:
        """Record calls such as `ref('orders')`, written as text in YAML."""
        for expression in expressions:
            with self._tolerating(context, PARENTS):
                evaluate(context, expression)
        node, found = context.node, context.record
        node.refs += found.refs
        node.sources += found.sources

    @contextmanager
    def _tolerating(self, context: Context, *unknown: KeyPath) -> Iterator[None]:
        try:
            yield
        except SitegenError as error:
            self.gaps.append(Gap(_located(error, context), unknown))

    def _doubt_private_configs(self, context: Context) -> None:
        """An unset `var` gives none while parsing, as in dbt. That must not reveal what it was to hide."""
        node, name = context.node, context.record.unset_vars[0]
        computed = add_written_calls(node, RenderRecord(), self.invocation.macros)
        if unknown := tuple(keys for keys in computed if keys[0] in ("*", "docs", "meta", "tags")):
            self.invocation.mark_uncacheable()  # a strict parse gives another node
            if not self.strict:
                error = missing_var(name, self.invocation.vars_by_package[node.package_name])
                error.line = node.raw_code.count("\n", 0, max(node.raw_code.find(name), 0)) + 1
                self.gaps.append(Gap(locate(error, context), unknown, is_in_code=True))

    def _is_view(self, node: Node, described: Sequence[Config]) -> bool:
        with suppress(SitegenError):  # it is met again, and reported
            self.configure(node, described)
        return node.materialized == "view"

    def _configure_validly(self, context: Context, described: Sequence[Config], calls: list[Config]) -> None:
        """Configure the node, leaving out each of its own settings that is invalid."""
        node = context.node
        try:
            self.configure(node, described, calls)
            return
        except SitegenError as error:
            failure = _located(error, context)
        invalid = {
            key
            for layer in (*described, *calls)
            for key in _invalid_keys(node, layer, self.warehouse.config_aliases)
        }
        if not invalid:  # it is in dbt_project.yml
            raise failure
        self.gaps.append(Gap(failure, tuple((str(key),) for key in sorted(invalid, key=str)), "config"))
        described, calls = (
            [{key: value for key, value in layer.items() if key not in invalid} for layer in layers]
            for layers in (described, calls)
        )
        self.configure(node, described, calls)

    def _read_dependencies(self, context: Context) -> None:
        node = context.node
        for hook in node.config.pre_hooks + node.config.post_hooks:
            with self._tolerating(context):
                context.render(hook["sql"])
        self.depend_on(context, [each["to"] for each in node.all_constraints if each.get("to")])
        node.depends_on.macros = list(context.record.macros)
        if context.record.functions:
            node.details.functions = context.record.functions
        node.read_private = context.record.read_environment
        if context.record.vars:
            self.vars_read[node.unique_id] = context.record.vars

    def _name_relation(self, node: Node) -> None:
        context, config = self.context(node), node.config
        for part, built_in in _NAMERS.items():
            name = config.get(f"target_{part}")
            if not name and context.is_overridden(built_in.__name__):
                name = getattr(node, part)
                with self._tolerating(context, (part,)):
                    name = context.call(built_in.__name__, config.get(part), copied(node_json(node)))
                    if unset := context.record.unset_vars:  # no second render will catch it
                        raise missing_var(unset.pop(), self.invocation.vars_by_package[node.package_name])
            elif not name:
                name = built_in(context, config.get(part))
            setattr(node, part, name if name is None else str(name).strip())
        if node.has_relation or config.store_failures:
            node.relation_name = self.warehouse.relation_of(node).render()
        if node.schema is None and self.invocation.flags.require_valid_schema_from_generate_schema_name:
            self.gaps.append(
                Gap(SitegenError("`generate_schema_name` gave it no schema."), (("schema",),), "config")
            )
        if node.version is not None and str(node.version) == str(node.latest_version) and node.has_relation:
            self._name_pointer(context)

    def _name_pointer(self, context: Context) -> None:
        node, given = context.node, context.node.config.latest_version_pointer
        by_default = self.invocation.flags.latest_version_pointer_enabled_by_default
        if by_default if given.get("enabled") is None else given["enabled"]:
            with self._tolerating(context):
                arguments = given.get("alias"), copied(node_json(node))
                node.pointer_alias = str(
                    context.call("generate_latest_version_pointer_alias", *arguments)
                ).strip()


def _located(error: SitegenError, context: Context) -> SitegenError:
    """For an error that is not in the node's own code, whose line would mislead."""
    error.line = None if error.path is None else error.line
    return locate(error, context)


def _invalid_keys(node: Node, layer: Config, aliases: Mapping[str, str]) -> Iterator[str]:
    for key, value in layer.items():
        try:
            configs.merge_layers(node.resource_type, [{key: value}], aliases)
        except SitegenError:
            yield key


def _mark_unwritten(value: object, code: str) -> Any:
    """Mark each value that is not written literally in the code as possibly coming from `env_var`."""
    if isinstance(value, dict):
        return {_mark_unwritten(key, code): _mark_unwritten(item, code) for key, item in value.items()}
    if isinstance(value, list):
        return [_mark_unwritten(item, code) for item in value]
    return value if str(value) in code else from_environment(value)
