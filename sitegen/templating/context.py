"""The Jinja context in which one node is rendered.

It is lazy: a name is looked up, and a macro compiled, when a template first uses it.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

from jinja2.utils import missing
from msgspec import Struct

from sitegen.errors import SitegenError, did_you_mean
from sitegen.manifest.nodes import Macro, Node, Ref
from sitegen.templating.clock import CLOCK_NAMES
from sitegen.templating.invocation import Invocation
from sitegen.templating.jinja.basics import BASICS, MacroReturn
from sitegen.templating.jinja.errors import UndefinedName
from sitegen.templating.jinja.sandbox import PlainCallable
from sitegen.templating.macro_definition import MacroDefinition
from sitegen.templating.macros import BUILT_IN_PACKAGE
from sitegen.templating.runtime import Runtime
from sitegen.warehouse.relation import Relation
from sitegen.warehouse.session import Session

MAX_MACRO_DEPTH = 80


class RenderRecord(Struct):
    """The calls that a render made, and what it read."""

    refs: list[Ref] = []
    sources: list[list[str]] = []
    functions: list[list[str]] = []
    macros: dict[str, None] = {}  # those called directly, in order
    configs: list[dict[str, Any]] = []
    vars: dict[str, object] = {}
    unset_vars: list[str] = []  # those with no default, which give none while parsing
    ephemerals: dict[str, Node] = {}
    test_arguments: dict[str, Any] = {}
    asked_if_incremental: bool = False
    was_incremental: bool = False
    read_environment: bool = False  # or any other value from outside the files, such as `--vars`
    read_rows: bool = False
    stamped: list[str] = []  # the SQL, if it has stamps: text and clock templates in turn
    queries: list[str] = []  # the SQL that it sent
    read_nodes: Literal["", "own", "whole graph"] = ""
    listed_columns: bool = False
    guessed: str | None = None
    inferred: Literal["", "all", "some"] = ""


@dataclass(frozen=True, slots=True)
class Overrides:
    """What a unit test, a microbatch or a hook changes about a render."""

    relations: Mapping[str, Relation] = field(default_factory=dict)  # by unique id
    macros: Mapping[str, object] = field(default_factory=dict)  # each macro's return value, by name
    vars: Mapping[str, object] = field(default_factory=dict)
    env_vars: Mapping[str, object] = field(default_factory=dict)
    incremental: bool | None = None
    batch: Mapping[str, Any] | None = None
    names: Mapping[str, Any] = field(default_factory=dict)  # such as an on-run-end hook's `results`
    is_unit_test: bool = False  # then every parent must be in `relations`


NO_OVERRIDES = Overrides()


def _not_while_parsing() -> SitegenError:
    return SitegenError("The database is not available while parsing.", hint="Test `execute` first.")


class _Names(dict[str, Any]):
    """The names resolved so far, and those that the caller adds. An unknown one gives Jinja's `missing`."""

    def __init__(self, given: Mapping[str, Any], look_up: Callable[[str], object]) -> None:
        super().__init__(given)
        self._look_up = look_up
        self.unknown: set[str] = set()  # Jinja also asks for each variable that is set under an `if`
        self.replaced: set[str] = set()  # by `context.update`

    def __missing__(self, name: str) -> object:
        if name in self.unknown:
            return missing
        if (value := self._look_up(name)) is missing:
            self.unknown.add(name)
        else:
            self[name] = value
        return value


class Context:
    """Renders one node's templates. Without a `runtime` it is parsing, and `execute` is false."""

    def __init__(
        self,
        invocation: Invocation,
        node: Node,
        runtime: Runtime | None = None,
        session: Session | None = None,
        overrides: Overrides = NO_OVERRIDES,
    ) -> None:
        self.invocation = invocation
        self.warehouse = invocation.warehouse
        self.node = node
        self.is_parsing = runtime is None
        self._runtime = runtime
        self._session = session
        self.overrides = overrides
        self.record = RenderRecord()
        self.names = _Names(overrides.names, self._look_up)
        self.results: dict[str, Any] = {}  # of `statement` blocks
        self._lent: Mapping[str, Callable[..., object]] = {}
        self.scope = TemplateScope(self)
        self.depth = 0  # of the macro calls under way
        self._bound: dict[str, BoundMacro] = {}

    @property
    def runtime(self) -> Runtime:
        if self._runtime is None:
            raise _not_while_parsing()
        return self._runtime

    @property
    def session(self) -> Session:
        """The database session. Using it makes the render uncacheable."""
        session = self.unobserved_session
        self.invocation.mark_uncacheable()
        return session

    @property
    def unobserved_session(self) -> Session:
        """For `lookups.py`, which records the answers itself."""
        if self._session is None:
            raise _not_while_parsing()
        return self._session

    def note_read(
        self, kind: Literal["env", "var", "properties", "graph", "deferred", "private"], name: str = ""
    ) -> None:
        """The node's result counts only while this keeps its value."""
        if self._runtime:
            self._runtime.reads[self.node.unique_id].add(f"{kind}:{name}")

    def note_private(self) -> None:
        """The render has read a value that is not in the project's files."""
        self.record.read_environment = True

    def note_var_asked(self, name: str) -> None:
        self.note_read("var", name)
        if name in self.invocation.private_vars:
            self.note_read("private")

    def note_var(self, name: str, value: object) -> None:
        self.record.vars[name] = value
        if name in self.invocation.private_vars:
            self.note_private()

    @property
    def has_real_clock(self) -> bool:
        """Whether `var` and the names of the clock mean what they usually do."""
        library, package = self.invocation.macros, self.node.package_name
        return self.overrides is NO_OVERRIDES and not any(
            library.visible(name, package) or name in library.packages or name in self.names.replaced
            for name in ("var", *CLOCK_NAMES)
        )

    def render(self, text: str, native: bool = False) -> Any:
        try:
            return self.invocation.templates.render(text, self.scope, native, lenient=self.is_parsing)
        except MacroReturn:
            raise SitegenError("`return` can only be used inside a macro.") from None
        except UndefinedName as error:
            error.hint = error.hint or self._suggest(error)
            raise

    def call(self, name: str, *args: object, **kwargs: object) -> Any:
        """Call a macro by its bare name, so that the project's own version wins."""
        return self.resolve(name)(*args, **kwargs)

    def is_overridden(self, name: str) -> bool:
        return self.invocation.macros.is_overridden(name, self.node.package_name)

    def resolve(self, name: str) -> Any:
        """Return what the name means in a template, or raise KeyError."""
        if (value := self.names[name]) is missing:
            raise KeyError(name)
        return value

    def lend(self, macros: Mapping[str, Callable[..., object]]) -> None:
        """Add `dbt.*` macros that only the runner can supply."""
        self._lent = macros
        self.names.unknown.clear()

    def _look_up(self, name: str) -> object:
        library, members = self.invocation.macros, self.invocation.namespace.members
        if macro := library.visible(name, self.node.package_name):
            return self.bind(macro)
        if name in library.packages or name == BUILT_IN_PACKAGE:
            return PackageScope(self, name)
        if name in members:
            # A unit test can also fix a value, such as `invocation_id`, under `macros`.
            return self.overrides.macros[name] if name in self.overrides.macros else members[name](self)
        if name in BASICS:
            return BASICS[name]
        return self.built_in(name) or self.invocation.templates.globals.get(name, missing)

    def bind(self, macro: Macro) -> "BoundMacro":
        if (key := macro.unique_id) not in self._bound:
            self._bound[key] = BoundMacro(
                self, macro.package_name, macro.name, MacroDefinition(self, macro).call
            )
        return self._bound[key]

    def built_in(self, name: str) -> "BoundMacro | None":
        """Find a built-in macro. A project can override `x`, but not `default__x` or `<warehouse>__x`."""
        prefix, _, plain = name.rpartition("__")
        if prefix and f"{prefix}__" not in self.invocation.macros.prefixes:
            return None
        function = self.invocation.namespace.find_built_in(self, plain) or self._lent.get(name)
        if function is None:
            return None
        if not prefix and (override := self.invocation.macros.override_of_built_in(plain)):
            function = partial(MacroDefinition(self, override).call_in_place_of, function)
        return BoundMacro(self, BUILT_IN_PACKAGE, name, function)

    def _suggest(self, error: UndefinedName) -> str | None:
        name, packages = error.name, self.invocation.macros.packages
        if error.owner:
            return did_you_mean(name, dir(self.resolve("adapter"))) if error.owner == "Adapter" else None
        if not name:
            is_early = self.is_parsing and "None" in error.cause
            return (
                "Queries give nothing while parsing. Put this inside {% if execute %}." if is_early else None
            )
        owners = [package for package, macros in packages.items() if name in macros]
        if owners:
            return f"Did you mean '{owners[0]}.{name}'?"
        known = [
            *self.scope,
            *dir(self.warehouse.expressions),
            *(macro for macros in packages.values() for macro in macros),
        ]
        return did_you_mean(name, known) or "Define it, or install its package with `sitegen deps`."


class BoundMacro(PlainCallable):
    """A macro as templates see it. Its fields are private so that the sandbox hides the context."""

    __slots__ = ("_context", "_function", "_name", "_package")

    def __init__(self, context: Context, package: str, name: str, function: Callable[..., object]) -> None:
        self._context, self._package, self._name, self._function = context, package, name, function

    def __call__(self, /, *args: object, **kwargs: object) -> Any:
        context = self._context
        if fixed := context.overrides.macros:  # by a unit test
            is_bare = self._package in (BUILT_IN_PACKAGE, context.node.package_name)
            for key in filter(fixed.__contains__, [f"{self._package}.{self._name}", *[self._name] * is_bare]):
                return fixed[key]
        if context.depth == 0:
            context.record.macros[self.unique_id] = None
        elif context.depth > MAX_MACRO_DEPTH:
            raise SitegenError(f"Macros call each other past the limit of {MAX_MACRO_DEPTH} levels.")
        context.depth += 1
        try:
            return self._function(*args, **kwargs)
        finally:
            context.depth -= 1

    @property
    def unique_id(self) -> str:
        return f"macro.{self._package}.{self._name}"

    def __repr__(self) -> str:
        return f"<{self.unique_id}>"


class TemplateScope(Mapping[str, Any]):
    """The mapping in which Jinja looks up names. Templates can also reach it as `context`."""

    __slots__ = ("_context",)

    def __init__(self, context: Context) -> None:
        self._context = context

    def __getitem__(self, name: str) -> Any:
        return self._context.resolve(name)

    def __contains__(self, name: Any) -> bool:
        return self._context.names[name] is not missing

    def __iter__(self) -> Iterator[str]:
        library, members = self._context.invocation.macros, self._context.invocation.namespace.members
        own = library.packages[self._context.node.package_name]
        return iter({*members, *BASICS, "modules", *library.packages, *library.packages[library.root], *own})

    def __len__(self) -> int:
        return len(list(iter(self)))

    def update(self, names: Mapping[str, object]) -> None:
        self._context.names.update(names)
        self._context.names.replaced.update(names)


class PackageScope(Mapping[str, BoundMacro]):
    """A package's macros: `dbt_utils` in `dbt_utils.star(...)`."""

    __slots__ = ("_bound", "_context", "_package")

    def __init__(self, context: Context, package: str) -> None:
        self._context, self._package = context, package
        self._bound: dict[str, BoundMacro] = {}

    def __getitem__(self, name: str) -> BoundMacro:
        if name not in self._bound:
            if self._package != BUILT_IN_PACKAGE:
                self._bound[name] = self._context.bind(self._macros[name])
            elif built_in := self._context.built_in(name):
                self._bound[name] = built_in
        return self._bound[name]

    @property
    def _macros(self) -> Mapping[str, Macro]:
        return self._context.invocation.macros.packages.get(self._package, {})

    def __iter__(self) -> Iterator[str]:
        return iter(self._macros)

    def __len__(self) -> int:
        return len(self._macros) or 1
