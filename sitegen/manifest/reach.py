"""Finding every macro that a node can call, directly or not, without rendering it."""

from collections import defaultdict
from functools import cache, cached_property

from sitegen.manifest.build_macros import BuildMacros
from sitegen.manifest.graph import reachable
from sitegen.manifest.macro_calls import macro_calls
from sitegen.manifest.nodes import Macro, Manifest, Node

_PARENT_ADAPTERS = ("postgres", "spark", "fabric")  # other adapters inherit their macros


class MacroReach:
    """Overestimates: a call matches every macro of that name, in any package and for any warehouse.

    dbt's `depends_on.macros` is not enough. It misses calls in branches that parsing skips, and after a run
    it also lists everything that the materialization called.
    """

    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        for macro_id, macro in manifest.macros.items():
            for name in {macro.name, macro.name.partition("__")[2]}:
                self._by_name[name].append(macro_id)
        self._calls = _Calls(self)
        self._called_in_hook = cache(lambda hook: self._direct(hook, []))
        self._closures: dict[frozenset[str], tuple[Macro, ...]] = {}
        self._of_node: dict[str, tuple[Macro, ...]] = {}
        self._built_in = {f"dbt_{name}" for name in (manifest.adapter_type, *_PARENT_ADAPTERS)} | {"dbt"}

    def of(self, node: Node) -> tuple[Macro, ...]:
        """Return the macros that the node can call, sorted by id."""
        if node.unique_id not in self._of_node:
            direct = frozenset(self._direct(own_code(node), node.depends_on.macros))
            self._of_node[node.unique_id] = self._closure(direct)
        return self._of_node[node.unique_id]

    def named_in(self, node: Node) -> tuple[Macro, ...]:
        """Those of its code, hooks and materialization, which dbt's running it does not change."""
        return self._closure(frozenset([*self._direct(own_code(node), []), *self._around(node)]))

    def code_around(self, node: Node) -> list[str]:
        """What runs with it beside its query: its hooks, its materialization, and the macros of those."""
        macros = self._closure(frozenset(self._around(node)))
        return [*hook_texts(node), *(macro.macro_sql for macro in macros if not self.is_built_in(macro))]

    def _around(self, node: Node) -> list[str]:
        called = (macro_id for hook in hook_texts(node) for macro_id in self._called_in_hook(hook))
        return [*called, *(macro.unique_id for macro in self.building.of(node))]

    @cached_property
    def building(self) -> BuildMacros:
        custom = (macro for macro in self._manifest.macros.values() if not self.is_built_in(macro))
        return BuildMacros(custom, self._manifest.adapter_type)

    def is_built_in(self, macro: Macro) -> bool:
        return macro.package_name in self._built_in

    def called_by(self, macro_id: str) -> list[str]:
        macro = self._manifest.macros[macro_id]
        called = self._direct(macro.macro_sql, macro.depends_on.macros)
        if not self.is_built_in(macro):
            return called
        # In dbt's own macros, `date_part(` is SQL, whatever a package may call one of its macros.
        packages = {*self._built_in, self._manifest.project_name}
        return [key for key in called if self._manifest.macros[key].package_name in packages]

    def _closure(self, direct: frozenset[str]) -> tuple[Macro, ...]:
        if direct not in self._closures:
            macro_ids = sorted(direct | reachable(self._calls, direct))
            self._closures[direct] = tuple(self._manifest.macros[macro_id] for macro_id in macro_ids)
        return self._closures[direct]

    def _direct(self, code: str, recorded: list[str]) -> list[str]:
        macros = self._manifest.macros
        calls = set(macro_calls(code))
        # `adapter.get_relation(...)` is a method, even where a macro has the same name.
        names = {call.name for call in calls if not call.qualifier.endswith("adapter")}
        names |= {call.dispatched for call in calls if call.dispatched}
        named = [macro_id for name in names for macro_id in self._by_name.get(name, ())]
        return named + [key for key in recorded if key in macros and not self.is_built_in(macros[key])]


class _Calls(dict[str, list[str]]):
    """Each macro's callees, found on first use, since a project uses few of its packages' macros."""

    def __init__(self, reach: MacroReach) -> None:
        super().__init__()
        self._reach = reach

    def __missing__(self, macro_id: str) -> list[str]:
        self[macro_id] = self._reach.called_by(macro_id)
        return self[macro_id]


def own_code(node: Node) -> str:
    """Return the node's code, with a generic test's arguments, which are templates too."""
    if node.test_metadata is None:
        return node.raw_code
    return "\n".join([node.raw_code, *map(str, node.test_metadata.kwargs.values())])


def hook_texts(node: Node) -> list[str]:
    if node.resource_type == "operation":
        return [node.raw_code]
    hooks = [str(hook.get("sql")) for hook in (*node.config.pre_hooks, *node.config.post_hooks)]
    return [*hooks, str(header)] if (header := node.config.get("sql_header")) else hooks
