"""The project's and its packages' macros: which one a name means, and what each one calls."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from sitegen.errors import SitegenError
from sitegen.manifest.macro_calls import MacroCall, macro_calls
from sitegen.manifest.nodes import Macro
from sitegen.templating.jinja.blocks import Block
from sitegen.templating.jinja.code_generator import BODY

BUILT_IN_PACKAGE = "dbt"
_HEADER = re.compile(r"(\{%[-+]?\s*)(?:macro|test)(\s+)\w+(\s*\()?")
_MATERIALIZATION_HEADER = re.compile(r"(\{%[-+]?)\s*materialization\b.*?([-+]?%\})", re.S)
_FOOTER = re.compile(r"end(?:test|materialization)(\s*[-+]?%\})$")
_ADAPTER = re.compile(r"""\badapter\s*=\s*['"](\w+)""")


def macro_name(block: Block) -> str:
    if block.kind == "materialization":
        adapter = _ADAPTER.search(block.text.partition("%}")[0])
        return f"materialization_{block.name}_{adapter[1] if adapter else 'default'}"
    return f"test_{block.name}" if block.kind == "test" else block.name


@lru_cache(maxsize=4096)
def template_text(block: str) -> str:
    """Rewrite the block as a macro named `BODY`, so that a recursive call goes through the context too."""
    text = _FOOTER.sub(r"endmacro\1", block.strip())
    if header := _MATERIALIZATION_HEADER.match(text):
        breaks = "\n" * header[0].count("\n")
        return f"{header[1]} macro {BODY}(){breaks} {header[2]}{text[header.end() :]}"
    return _HEADER.sub(lambda tag: f"{tag[1]}macro{tag[2]}{BODY}{tag[3] or '()'}", text, count=1)


class MacroLibrary:
    def __init__(
        self,
        macros: Iterable[Macro],
        package_names: Sequence[str],
        adapter_types: Sequence[str],  # the warehouse's own, then those that it falls back on
        search_orders: Mapping[str, Sequence[str]],
    ) -> None:
        self.root = package_names[0]
        self.adapter_types = (*adapter_types, "default")
        self.prefixes = tuple(f"{name}__" for name in self.adapter_types)
        self.packages: dict[str, dict[str, Macro]] = {name: {} for name in package_names}
        self._search_orders = search_orders
        self._overrides: dict[str, Macro | None] = {}
        for macro in macros:
            if (first := self.packages[macro.package_name].setdefault(macro.name, macro)) is not macro:
                place = f"{first.original_file_path}, line {first.line}"
                cause = f"The macro '{macro.name}' is also defined in {place}."
                raise SitegenError(
                    cause, macro.original_file_path, macro.line, "Rename or delete one of them."
                )

    def visible(self, name: str, package: str) -> Macro | None:
        """Find the macro that an unqualified name means in `package`."""
        return self.packages[package].get(name) or self.packages[self.root].get(name)

    def search_order(self, namespace: str) -> Sequence[str]:
        return self._search_orders.get(namespace) or (self.root, namespace)

    def implementation(self, name: str, package: str) -> Macro | None:
        """Find the package's `<warehouse>__name` macro, or else the next in the dispatch chain."""
        macros = self.packages.get(package, {})
        return next((macros[prefix + name] for prefix in self.prefixes if prefix + name in macros), None)

    def override_of_built_in(self, name: str) -> Macro | None:
        if name not in self._overrides:
            order = [*self.search_order(BUILT_IN_PACKAGE), BUILT_IN_PACKAGE]
            found = (self.implementation(name, package) for package in order[: order.index(BUILT_IN_PACKAGE)])
            self._overrides[name] = next(filter(None, found), None)
        return self._overrides[name]

    def is_overridden(self, name: str, package: str) -> bool:
        return bool(self.visible(name, package) or self.override_of_built_in(name))

    def materialization(self, name: str, only_in_root: bool) -> Macro | None:
        packages = [self.root] if only_in_root else list(self.packages)
        for adapter in self.adapter_types:
            for package in packages:
                if macro := self.packages[package].get(f"materialization_{name}_{adapter}"):
                    return macro
        return None

    def called_in(self, text: str, package: str) -> list[str]:
        """Return the ids of the macros that this code may call, whichever branches run."""
        calls = dict.fromkeys(call for call in macro_calls(text) if not call.in_string)
        macros = (self._target_of(call, package) for call in calls)
        return list(dict.fromkeys(macro.unique_id for macro in macros if macro))

    def _target_of(self, call: MacroCall, package: str) -> Macro | None:
        if (call.qualifier, call.name) == ("adapter", "dispatch"):
            order = self.search_order(call.namespace) if call.namespace else (package, self.root)
            return next(filter(None, (self.implementation(call.dispatched, each) for each in order)), None)
        if call.qualifier in self.packages:
            return self.packages[call.qualifier].get(call.name)
        if call.qualifier == BUILT_IN_PACKAGE:
            return self.override_of_built_in(call.name)
        if call.qualifier:
            return None
        return self.visible(call.name, package) or self.override_of_built_in(call.name)
